"""The docs and the generated files say what the code does."""

import re
import runpy

import pytest
import yaml

from crossemo.config import Config, validate
from crossemo.config_file import check_spelling
from crossemo.provenance import PROJECT

PAGES = [PROJECT / "README.md", PROJECT / "config/README.md", *sorted(PROJECT.glob("docs/*.md"))]


def schema_keys():
    models = Config.model_json_schema()
    return {
        key for model in [models, *models["$defs"].values()] for key in model.get("properties", ())
    }


def documented_keys():
    """The first column of each table that is headed `Key`."""
    text = (PROJECT / "config/README.md").read_text()
    tables = re.findall(r"^\| Key \|.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
    return {key for cell in cells for key in re.findall(r"\w+", cell)}


def test_the_config_page_lists_every_key_and_no_other():
    assert documented_keys() == schema_keys()


def test_the_schema_and_the_defaults_are_up_to_date():
    for path, text in runpy.run_path(PROJECT / "workflow/schemas/generate.py")[
        "generated"
    ]().items():
        assert path.read_text() == text, "run `make schema`"


def test_the_conda_environment_has_the_same_pins():
    pins = {
        line.split(" ;")[0] for line in (PROJECT / "envs/requirements.txt").read_text().splitlines()
    }
    in_conda = yaml.safe_load((PROJECT / "envs/crossemo.yaml").read_text())["dependencies"][-1][
        "pip"
    ]
    assert any(pin.startswith("opensmile==") for pin in in_conda)
    assert set(in_conda) <= pins


@pytest.mark.parametrize("name", ["demo", "open", "papers", "emotale", "ablation"])
def test_the_shipped_configs_are_valid(name):
    file = PROJECT / f"config/{name}.yaml"
    check_spelling(file)
    assert len(validate(yaml.safe_load(file.read_text())).corpora) >= 2


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text()):
        name, _, anchor = target.partition("#")
        file = page.parent / name if name else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
