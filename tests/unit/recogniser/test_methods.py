"""Each method on corpora whose right answer is planted."""

import logging
from dataclasses import replace

import numpy as np
import pytest

from crossemo.config import validate
from crossemo.cross_corpus.decisions import Decisions, read_predictions, vote, write_predictions
from crossemo.cross_corpus.heads import read_heads, write_heads
from crossemo.cross_corpus.label_checks import check_speakers_vary, shared_emotions
from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.prediction import Target
from crossemo.cross_corpus.selectors import closeness
from crossemo.cross_corpus.self_training import self_train
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.cross_corpus.speakers import safe_strength
from crossemo.cross_corpus.training import Training
from crossemo.errors import InputError
from planted import QUADRANTS, accuracy, planted_source, spec_of


@pytest.fixture
def pool(tmp_path):
    return [planted_source(tmp_path, name) for name in "abc"]


def score(pool, test, dimension="arousal", **settings):
    spec = spec_of(learner="ridge", dimensions=[dimension], **settings)
    head = Training(pool, spec, 100).heads()[dimension]
    target = Target(test.values, test.labels["speaker"], spec["normalisation"], spec["adaptation"])
    return accuracy(target.decide(head), head, test, f"{dimension}_class")


def test_speaker_normalisation_removes_voices(pool, tmp_path):
    test = planted_source(tmp_path, "d", speakers=20, voices=1.5)
    assert score(pool, test, normalisation="speaker") > score(pool, test) + 5


def test_the_guard_removes_voices_where_speakers_have_every_class(pool, tmp_path):
    test = planted_source(tmp_path, "d", speakers=20, voices=0.9)
    assert score(pool, test, normalisation="guarded_speaker") > score(pool, test) + 2


def test_the_guard_keeps_the_label_of_one_class_speakers(pool, tmp_path):
    test = planted_source(tmp_path, "d", speakers=20, one_class=True)
    assert score(pool, test, normalisation="speaker") < 60
    assert score(pool, test, normalisation="guarded_speaker") > 80
    assert score([test], pool[0], normalisation="guarded_speaker") > 75


def test_a_speaker_per_clip_is_not_normalised_away():
    assert safe_strength(np.random.default_rng(0).normal(size=(50, 2)), np.arange(50)) == 0


def test_plain_speaker_normalisation_never_erases_a_label_silently(tmp_path, caplog):
    erased = planted_source(tmp_path, "d", one_class=True)
    with pytest.raises(InputError, match=r"'d', 6 of 6 speakers.*guarded_speaker"):
        Training([erased], spec_of(normalisation="speaker"), 100).heads()
    with caplog.at_level(logging.WARNING):
        check_speakers_vary("e", "arousal", "aaaaaaaaab", ["low", "high"] * 5)
    assert "1 of 2 speakers, with 10% of the items" in caplog.text


def test_training_statistics_make_an_answer_independent_of_the_batch(pool):
    head = Training(pool[:2], spec_of(normalisation="training"), 100).heads()["arousal"]
    whole, few = (
        Target(rows, None, "training").decide(head)
        for rows in (pool[2].values, pool[2].values[2::4])
    )
    np.testing.assert_allclose(whole.scores("arousal")[2::4], few.scores("arousal"), atol=1e-5)


def test_pooled_moments_weigh_corpora_alike():
    small, large = np.array([[0.0, 5], [2, 5]]), np.tile([[10.0, 5], [14, 5]], (50, 1))
    pooled = Moments.pooled([Moments.of(small), Moments.of(large)])
    np.testing.assert_allclose(pooled.mean, [6.5, 5])
    np.testing.assert_allclose(pooled.deviation, [np.std([0, 2, 10, 14]), 0])


def test_quadrants_are_one_fit_read_two_ways(pool, tmp_path):
    heads = Training(pool, spec_of(preset="best"), 100).heads()
    assert heads["arousal"].class_of_output == [0, 0, 1, 1]
    assert heads["valence"].class_of_output == [0, 1, 0, 1]
    assert heads["arousal"].weights is heads["valence"].weights
    assert score(pool, planted_source(tmp_path, "d"), "valence", quadrants=True) > 80


def test_quadrants_fall_back_aloud_where_a_dimension_is_unlabelled(pool, caplog):
    pool[0].labels["valence_class"][:] = None
    heads = Training(pool, spec_of(preset="best", dimensions=["arousal"]), 100).heads()
    assert heads["arousal"].class_of_output == [0, 1]
    assert "'a' does not label both dimensions" in caplog.text


@pytest.mark.parametrize("learner", ["svm", "ridge"])
def test_emotions_are_learnt_over_the_shared_categories(pool, tmp_path, learner):
    shared = shared_emotions({"a": QUADRANTS, "b": [*QUADRANTS[1:], "fear", None]})
    assert shared == ["anger", "happiness", "neutral"]
    heads = Training(pool[:2], spec_of(dimensions=["emotion"], learner=learner), 50, shared).heads()
    write_heads(tmp_path / "heads", heads, {})
    decided = Target(pool[2].values, None, "corpus").decide(
        read_heads(tmp_path / "heads")["emotion"]
    )
    truth = pool[2].labels["emotion"]
    assert np.mean((np.array(shared)[decided.places] == truth)[truth != "sadness"]) > 0.65


def test_corpora_that_share_one_category_are_refused():
    with pytest.raises(InputError, match="a has anger, fear; b has anger, neutral"):
        shared_emotions({"a": ["anger", "fear"], "b": ["anger", "neutral"]})


def test_self_training_finds_clusters_that_the_model_only_hints_at(monkeypatch):
    random = np.random.default_rng(0)
    truth = np.arange(400) % 2
    features = random.normal(size=(400, 100)) + np.outer(2 * truth - 1, np.full(100, 0.3))
    weak = 0.1 * (2 * truth - 1) + random.normal(0, 0.2, 400)
    outputs = np.column_stack([-weak, weak])
    before = np.mean(outputs.argmax(1) == truth)
    assert np.mean(self_train(features, outputs).argmax(1) == truth) > before + 0.08
    monkeypatch.setattr("crossemo.cross_corpus.self_training.MOST_ITEMS", 140)
    assert np.mean(self_train(features, outputs).argmax(1) == truth) > before + 0.05


def test_closeness_ranks_items_like_the_target_first():
    target = np.random.default_rng(0).normal([3, 0], 0.1, (30, 2))
    merits = closeness(np.array([[0.0, 1], [5, 0], [-1, 0], [1, 1]]), target)
    assert np.argsort(-merits).tolist() == [1, 3, 0, 2]


def test_the_majority_wins_and_confidence_decides_only_ties():
    sure, unsure = (Decisions(np.array([p]), np.array([m])) for p, m in ((1, 99.0), (0, 0.01)))
    assert vote([sure, unsure, unsure], 2).scores("arousal") < 0
    assert vote([sure, unsure], 2).scores("arousal") > 0


def test_predictions_are_read_back_by_item(tmp_path):
    decided = {(50, "emotion"): Decisions(np.array([2, 0]), np.array([0.5, 0.25]))}
    write_predictions(tmp_path / "p", ["x", "y"], decided, {"emotion": ["a", "b", "c"]}, {})
    read = read_predictions(tmp_path / "p", ["y", "x"])[1][50, "emotion"]
    assert (read.places.tolist(), read.margins.tolist()) == ([0, 2], [0.25, 0.5])


def test_a_key_beside_a_preset_wins_and_survives_the_trip_to_a_cluster():
    settings = CrossCorpusSettings(preset="best", features="is09", training="vote")
    assert (settings.features, settings.training, settings.learner) == ("is09", ["vote"], "ridge")
    assert (
        CrossCorpusSettings.model_validate_json(settings.model_dump_json(exclude_unset=True))
        == settings
    )


@pytest.mark.parametrize(
    ("settings", "used"),
    [
        ({}, True),
        ({"normalisation": "training"}, False),
        ({"normalisation": "training", "selector": "closeness"}, True),
        ({"normalisation": "training", "adaptation": "self_training"}, True),
    ],
)
def test_an_experiment_knows_whether_it_hears_the_test_corpus(settings, used):
    assert CrossCorpusSettings(**settings).uses_test_audio is used


def test_a_setting_of_another_learner_is_refused():
    experiments = {"x": {"preset": "best", "svm": {"c": 1}}}
    with pytest.raises(InputError, match="`svm` has no effect without `learner: svm`"):
        validate({"corpora": {"a": {"recipe": "emodb"}}, "experiments": experiments})


def test_a_class_that_no_training_item_has_is_named(pool):
    calm = replace(pool[0], open_rows=pool[0].labels["arousal_class"] == "low")
    with pytest.raises(InputError, match="a: no usable item has the arousal 'high'"):
        Training([calm], spec_of(), 100).heads()
