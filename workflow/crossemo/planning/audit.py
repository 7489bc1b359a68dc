"""What the audit must know of a study."""

from collections.abc import Mapping
from typing import Any

from crossemo.audit.publishing import TABLES_SPEC
from crossemo.planning.corpora import Listing
from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import provenance


def sound_spec(unusable: str, listings: Mapping[str, Listing]) -> dict[str, Any]:
    synthetic = [name for name, listing in listings.items() if listing.description.synthetic]
    return {"unusable": unusable, "synthetic": synthetic}


def audit_specs(plan: Plan, listings: Mapping[str, Listing]) -> Specs:
    origins = [listing.description.origin for listing in listings.values()]
    # A fusion experiment has no classes and no shares.
    experiments = [{"corpora": plan.corpora_of(name), "dimensions": []} for name in plan.fusion]
    experiments += [
        experiment.model_dump(include={"corpora", "dimensions", "percents"})
        for experiment in plan.cross_corpus.values()
    ]
    study = sound_spec(plan.config.unusable, listings) | {
        # Numbered, since an origin can be an absolute path, and a study can be moved.
        "origins": dict(zip(listings, map(origins.index, origins), strict=True)),
        "experiments": experiments,
    }
    folders = {name: corpus.fetched for name, corpus in plan.corpora.items()}
    # Those of a corpus that is yet to be fetched will be in its listing of clips.
    remarks = {
        f"remarks/{name}": {"remarks": listing.remarks}
        for name, listing in listings.items()
        if not folders[name]
    }
    return remarks | {
        "audit/alone": study | {"folders": folders},
        TABLES_SPEC: study | provenance("tabulate_audit"),
    }
