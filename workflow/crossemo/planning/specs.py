"""Spec files: a job's settings and provenance as JSON, rewritten only when they change.

Snakemake misses an edited module, swapped settings and a file replaced by an older one. A spec
holds all three, so a job reruns exactly when its spec differs from the one on disk.
"""

import json
from pathlib import Path
from typing import Any

# By name, such as `train/paper`.
Specs = dict[str, dict[str, Any]]


def spec_path(name: str) -> str:
    return f"results/specs/{name}.json"


def spell(spec: object) -> str:
    return json.dumps(spec, sort_keys=True) + "\n"


def stored_text(name: str) -> str:
    """The spec as the last run left it, or nothing."""
    path = Path(spec_path(name))
    return path.read_text() if path.is_file() else ""


def stored(name: str) -> dict[str, Any]:
    return dict(json.loads(stored_text(name) or "{}"))
