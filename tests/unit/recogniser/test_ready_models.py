"""The models that ship in the package."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml

import crossemo
from crossemo.core.provenance import PROJECT
from crossemo.data.corpora.emotions import DEFAULT_MAPPING
from crossemo.data.corpora.recipe import load_recipe
from crossemo.errors import InputError
from crossemo.features.settings import BUILT_IN
from crossemo.inference.command import summary
from crossemo.inference.priors import priors_for
from crossemo.models.recogniser.final import READY, load_model

CONFIG = yaml.safe_load((PROJECT / "config/ready.yaml").read_text())["experiments"]["ready"]


def test_they_are_small():
    assert sum(file.stat().st_size for file in READY.rglob("*.*")) < 2_000_000


@pytest.mark.parametrize("dimension", CONFIG["dimensions"])
def test_a_card_credits_its_corpora_and_has_the_scores_on_the_others(dimension):
    card = load_model(Path("ready", dimension)).card
    assert (card["dimension"], card["data"]) == (dimension, "real")
    assert sorted(card["corpora"]) == CONFIG["train"]
    for name, credit in card["corpora"].items():
        recipe = load_recipe(name)
        assert credit == {"licence": recipe.licence, "citation": recipe.citation}
        assert "(https://" in recipe.licence and "-NC" not in recipe.licence
    assert all(sorted(one["ua_by_corpus"]) == CONFIG["test"] for one in card["modes"].values())
    assert "(https://" in card["augmented_with"]["esc10"]["licence"]
    assert list(card["spontaneous_neutral_right"]) == ["coraa"]


@pytest.mark.parametrize("dimension", CONFIG["dimensions"])
def test_by_default_they_expect_neutral_speech_and_say_so(dimension):
    model = load_model(Path("ready", dimension))
    priors, usual = priors_for(model, None), DEFAULT_MAPPING["neutral"].get(dimension, "neutral")
    assert sorted(priors) == sorted(model.card["classes"])
    assert priors[usual] >= 0.5 and sum(priors.values()) == pytest.approx(1, abs=1e-3)
    assert priors_for(model, "equal") == {}
    assert f"of speech to be {usual}" in summary(model) and "--priors equal" in summary(model)


@pytest.mark.parametrize("dimension", CONFIG["dimensions"])
def test_a_card_has_its_checks_on_corpora_that_had_no_part_in_it(dimension):
    card = load_model(Path("ready", dimension)).card
    kinds, subjects = map(set, zip(*(name.split(": ") for name in card["checks"]), strict=True))
    assert kinds == {"neutral right", "UA", "confidence minus accuracy", "same label"}
    assert {"coraa", "20 ms cut", "noise at 20 dB", "another room", "women minus men"} <= subjects
    assert not (subjects | set(CONFIG["test"])) & set(card["corpora"])
    for check in card["checks"].values():
        least, most = check["passes_within"]
        assert check["passed"] == (least <= check["value"] <= most)


def test_edited_priors_are_refused(tmp_path):
    file = shutil.copytree(READY / "arousal", tmp_path / "model") / "model.json"
    card = json.loads(file.read_bytes()) | {"priors": {"low": 0.1, "high": 0.9}}
    file.write_text(json.dumps(card))
    with pytest.raises(InputError, match="was edited"):
        load_model(file.parent)


def test_an_unknown_one_gets_the_choices():
    with pytest.raises(InputError, match="ready/valence"):
        crossemo.predict("ready/valance", "any.wav")


@pytest.mark.embeddings
@pytest.mark.parametrize("dimension", ["arousal", "valence"])
def test_they_beat_chance_on_real_speech_that_they_never_met(shared, dimension):
    pytest.importorskip("torch", reason="the `embeddings` extra is not installed")
    card = load_model(Path("ready", dimension)).card
    assert card["features"]["definition"] == BUILT_IN["w2v-bert-2.0"].portable()
    emotions = {
        file: emotion
        for emotion in ("anger", "happiness", "neutral", "sadness")
        for file in sorted(shared.glob(f"corpora/nemo/**/*_{emotion}_*.wav"))[:8]
    }
    answers = crossemo.predict(f"ready/{dimension}", list(emotions), priors="equal")
    truth = [DEFAULT_MAPPING[emotion][dimension] for emotion in emotions.values()]
    assert np.mean([one.label == true for one, true in zip(answers, truth, strict=True)]) > 0.7
