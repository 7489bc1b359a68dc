"""The docs' config examples, checked and run."""

import re

import pytest
import yaml

from crossemo.config import validate
from crossemo.provenance import PROJECT
from harness import Study, tiny_corpus

PAGES = [PROJECT / "README.md", PROJECT / "config/README.md", *sorted(PROJECT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.parent.name}-{page.stem}-{number}": yaml.safe_load(text)
    for page in PAGES
    for number, text in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL))
}
STUDIES = {name: one for name, one in EXAMPLES.items() if "default-resources" not in one}


@pytest.mark.parametrize("name", STUDIES)
def test_an_example_is_a_valid_config(name):
    example = STUDIES[name]
    experiments = example.get("experiments", {}).values()
    named = [
        c for one in experiments for key in ("corpora", "train", "test") for c in one.get(key, [])
    ]
    corpora = {corpus: {"sheet": "labels.csv"} for corpus in ["any", *named]}
    assert validate({"corpora": corpora} | example).experiments


def test_the_readmes_first_study_runs(tmp_path, shared):
    example = EXAMPLES[f"{PROJECT.name}-README-0"]
    (tmp_path / "data").mkdir()
    for name, corpus in example["corpora"].items():
        if "sheet" in corpus:
            tiny_corpus((tmp_path / corpus["sheet"]).parent)
        else:
            (tmp_path / corpus["path"]).symlink_to(shared / "corpora" / name)
    study = Study(tmp_path, example)
    assert "results/report.html" in study.run()
    assert set(study.table("pairs")["test"]) == set(example["corpora"])
