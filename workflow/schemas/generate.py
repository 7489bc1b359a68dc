"""Writes the config's JSON Schema and its defaults from the typed model. Run by `make schema`."""

import json
from pathlib import Path

import yaml

from crossemo.config import Config
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.fusion.settings import FusionSettings
from crossemo.provenance import PROJECT

DEFAULTS_HEAD = """\
# Every default, for reference: editing this file changes nothing. Written by `make schema`.
# README.md explains the keys. Without `experiments`, only `paper` runs.
"""


def generated() -> dict[Path, str]:
    defaults = Config.model_construct(corpora={}).model_dump(mode="json", exclude={"corpora"})
    defaults["experiments"] = {
        "paper": CrossCorpusSettings().model_dump(mode="json"),
        "fused": FusionSettings(study="fusion").model_dump(mode="json"),
    }
    spelled = yaml.safe_dump(defaults, sort_keys=False, default_flow_style=None)
    schema = json.dumps(Config.model_json_schema(), indent=1)
    return {
        PROJECT / "config/defaults.yaml": DEFAULTS_HEAD + spelled,
        PROJECT / "workflow/schemas/config.schema.json": schema + "\n",
    }


if __name__ == "__main__":
    for path, text in generated().items():
        path.write_text(text, encoding="utf-8")
