"""Named sets of defaults for an experiment."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "best": {
        "features": "whisper-small",
        "training": ["pooled"],
        "percents": [100],
        "normalisation": "guarded_speaker",
        "learner": "ridge",
        "quadrants": True,
        "adaptation": "self_training",
    }
}
