"""Plans feature extraction."""

from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import provenance


def feature_specs(plan: Plan) -> Specs:
    specs: Specs = {}
    for name, feature_set in plan.feature_sets.items():
        extraction = {
            "name": name,
            "extractor": feature_set.extractor,
            "settings": feature_set.resolved(),
            **provenance(
                "extract_features", modules=[feature_set.extractor], libraries=feature_set.libraries
            ),
        }
        specs[f"extract/{name}"] = extraction
        specs[f"merge/{name}"] = extraction | {
            "merge": provenance("merge_features", "merge_frames")
        }
    return specs
