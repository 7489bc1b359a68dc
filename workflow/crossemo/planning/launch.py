"""What the Snakefile calls: the plan for the driver, and the same plan for its cluster jobs."""

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from crossemo.atomic import write_text
from crossemo.config import validate
from crossemo.config_file import check_spelling
from crossemo.errors import InputError
from crossemo.planning.plan import Plan
from crossemo.planning.specs import spell, stored_text
from crossemo.planning.study import plan_study
from crossemo.provenance import PROJECT, digest

STATE = Path(".snakemake/crossemo")
# Newer than every spec, and so the input that makes a changed spec be written again.
CHANGED = STATE / "settings-changed"
PLAN_VARIABLE = "CROSSEMO_PLAN"


def plan_run(
    config: Mapping[str, Any], config_files: Sequence[Path]
) -> tuple[Plan, dict[str, str], set[str]]:
    """The plan, each spec's text, and the names of the specs that differ from those on disk."""
    if not config_files and "corpora" not in config:
        config = yaml.safe_load((PROJECT / "config" / "demo.yaml").read_bytes()) | dict(config)
    try:
        for file in config_files:
            check_spelling(Path(file))
        plan, specs = plan_study(validate(config))
    except InputError as error:
        sys.exit(f"crossemo: {error}")
    texts = {name: spell(spec) for name, spec in specs.items()}
    CHANGED.mkdir(parents=True, exist_ok=True)
    os.utime(CHANGED)
    return plan, texts, {name for name, text in texts.items() if text != stored_text(name)}


def freeze(plan: Plan) -> None:
    """Hand the plan to cluster jobs, which parse the Snakefile when the config may have changed."""
    text = plan.model_dump_json(exclude_unset=True)
    path = STATE / "plans" / f"{digest(text)}.json"
    write_text(path, text)
    os.environ[PLAN_VARIABLE] = str(path)


def thaw() -> tuple[Plan, dict[str, str], set[str]]:
    return Plan.model_validate_json(Path(os.environ[PLAN_VARIABLE]).read_bytes()), {}, set()
