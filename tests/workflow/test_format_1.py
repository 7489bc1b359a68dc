"""What the first release stored, made by that release itself from the repository's history."""

import csv
import io
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import soundfile
import yaml

import crossemo
from crossemo.config import validate
from crossemo.errors import InputError
from crossemo.features.adoption import SPOT_CHECKS
from crossemo.features.extractor import Extractor
from crossemo.provenance import PROJECT
from crossemo.storage import read_columns
from harness import tiny_corpus, tiny_study

RELEASE = "4c657e3"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    archive = subprocess.run(["git", "-C", PROJECT, "archive", RELEASE], capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy lacks the commit {RELEASE}")
    folder = tmp_path_factory.mktemp("release")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def in_release(release, study, *command):
    (study.folder / "study.yaml").write_text(yaml.safe_dump(study.config))
    env = {"PYTHONPATH": str(release / "workflow"), "HOME": str(release), "PATH": "/usr/bin:/bin"}
    done = subprocess.run(
        [sys.executable, *command], cwd=study.folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def run_release(release, study, *targets):
    in_release(
        release,
        study,
        "-m",
        "snakemake",
        *targets,
        f"--snakefile={release / 'Snakefile'}",
        "--configfile=study.yaml",
    )


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    study = tiny_study(tmp_path_factory.mktemp("stored"), dimensions=["valence"])
    for clip in study.folder.glob("a/*.wav"):
        soundfile.write(clip, soundfile.read(clip)[0][:12_000], 16_000)
    study.config["experiments"]["best"] = {
        "features": "is09",
        "dimensions": ["emotion"],
        "training": ["pooled"],
        "percents": [100],
        "learner": "ridge",
        "normalisation": "guarded_speaker",
        "adaptation": "self_training",
    }
    run_release(release, study, "tables", "models")
    return study


@pytest.fixture
def study(stored, tmp_path):
    return stored.copy(tmp_path / "study")


@pytest.fixture
def extracted(monkeypatch):
    items, extract = set(), Extractor.extract

    def counting(self, clips, *more):
        items.update(spans[0].path for item, spans in clips.items() if item != "probe")
        return extract(self, clips, *more)

    monkeypatch.setattr(Extractor, "extract", counting)
    return items


@pytest.mark.parametrize("model", ["paper/valence", "best/emotion"])
def test_its_models_give_the_answers_that_they_gave(release, stored, model):
    code = "from crossemo.cli import main; main()"
    printed = in_release(
        release, stored, "-c", code, "predict", f"results/models/{model}", "a", "--jobs=1"
    )
    before = list(csv.DictReader(io.StringIO(printed)))
    # Some of these cut synthetic clips do not pass for speech.
    now = crossemo.predict(
        stored.folder / "results/models" / model, stored.folder / "a", assume_speech=True, jobs=1
    )
    assert [one.label for one in now] == [row["label"] for row in before]
    np.testing.assert_allclose(
        [one.score for one in now], [float(row["score"]) for row in before], atol=1e-3
    )


def test_a_model_of_it_with_reversed_classes_is_refused(study):
    card = study.folder / "results/models/paper/valence/model.json"
    card.write_text(
        re.sub(r'"negative",(\s+)"positive"', r'"positive",\1"negative"', card.read_text())
    )
    with pytest.raises(InputError, match=r"classes in model\.json were edited"):
        crossemo.predict(card.parent, study.folder / "a")


def test_its_features_are_taken_over_and_nothing_that_it_stored_is_lost(stored, study, extracted):
    study.make("tables")
    assert len(extracted) <= 2 * SPOT_CHECKS
    before, now = (one.table("pairs").query("experiment == 'paper'") for one in (stored, study))
    assert (
        now[["train", "test", "ua"]].values.tolist()
        == before[["train", "test", "ua"]].values.tolist()
    )
    for kind in ("features", "labels", "predictions", "models"):
        files = [file for file in (stored.folder / "results" / kind).rglob("*") if file.is_file()]
        assert files
        for file in files:
            kept = study.folder / "results-format-1" / file.relative_to(stored.folder / "results")
            assert kept.read_bytes() == file.read_bytes()
            if file.suffix == ".parquet":
                assert list(read_columns(kept)) == list(pd.read_parquet(kept))


def features_of_a(study):
    study.make("features")
    return pd.read_parquet(study.folder / "results/features/is09/a.parquet")


def cold(study, folder):
    shutil.copytree(study.folder, folder, ignore=shutil.ignore_patterns("results*", "cache"))
    return features_of_a(replace(study, folder=folder))


def test_features_of_two_swapped_clips_are_not_taken_over(study, tmp_path):
    one, other, spare = (
        study.folder / f"a/{name}.wav" for name in ("s2_anger", "s2_sadness", "spare")
    )
    dates = [shutil.copy2(clip, tmp_path) for clip in (one, other)]
    for source, target in ((one, spare), (other, one), (spare, other)):
        source.rename(target)
    for date, clip in zip(dates, (one, other), strict=True):
        shutil.copystat(date, clip)
    assert features_of_a(study).equals(cold(study, tmp_path / "cold"))


def test_features_that_are_older_than_their_audit_are_not_taken_over(release, study, tmp_path):
    tiny_corpus(tmp_path / "other")
    shutil.copy(tmp_path / "other/s2_neutral.wav", study.folder / "a")
    run_release(release, study, "audit")
    assert features_of_a(study).equals(cold(study, tmp_path / "cold"))


def test_every_config_in_its_docs_is_still_valid(release):
    pages = [release / "README.md", release / "config/README.md", *release.glob("docs/*.md")]
    texts = [
        text
        for page in pages
        for text in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    texts += [file.read_text() for file in release.glob("config/*.yaml")]
    examples = [one for one in map(yaml.safe_load, texts) if "default-resources" not in one]
    assert len(examples) > 15
    for example in examples:
        assert validate({"corpora": {"any": {"sheet": "labels.csv"}}} | example).experiments
