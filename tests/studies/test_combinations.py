"""The diagonal, the vote and the advice, from a config to their tables."""

import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score

from harness import tiny_study

CORPORA = list("abcd")


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    settings = {"training": ["within", "vote"], "percents": [50, 100], "dimensions": ["valence"]}
    study = tiny_study(tmp_path_factory.mktemp("combinations"), CORPORA, advice=True, **settings)
    study.make("tables", "advice")
    return study


def test_the_diagonal_scores_every_item_once_and_enters_no_cross_corpus_mean(study):
    pairs = study.table("pairs").query("percent == 100")
    diagonal = pairs.query("train == test").set_index("test")
    assert diagonal.index.tolist() == CORPORA
    for corpus, ua in diagonal["ua"].items():
        results = study.folder / "results"
        said = pd.read_parquet(results / f"predictions/paper/{corpus}/{corpus}.parquet")
        labels = pd.read_parquet(results / f"labels/{corpus}.parquet")
        both = labels.merge(said.query("percent == 100"), on="item", validate="1:1")
        assert len(both) == 20
        assert ua == pytest.approx(100 * balanced_accuracy_score(both.valence_class, both.label))
    means = study.table("experiments").query("percent == 100").set_index("training")["ua"]
    across = pairs.query("train != test and train in @CORPORA")
    assert len(across) == 12
    assert means["single"] == pytest.approx(across["ua"].mean(), abs=1e-3)
    assert means["within"] == pytest.approx(diagonal["ua"].mean(), abs=1e-3)


def test_advice_on_everything_is_the_vote_and_hindsight_is_never_beaten(study):
    advice = study.table("advice").pivot(index="test", columns="choice", values="ua")
    pairs = study.table("pairs").query("train != test")
    vote = pairs.query("train == 'vote' and percent == 100").set_index("test")["ua"]
    assert advice["everything"].to_dict() == vote.to_dict()
    assert (advice["hindsight"] >= advice["advised"]).all()
    assert (advice["hindsight"] >= pairs.groupby("test")["ua"].max()).all()


def test_a_targets_inverted_labels_change_its_score_and_not_its_advice(study, tmp_path):
    inverted = study.copy(tmp_path / "study")
    inverted.config["corpora"]["a"]["mapping"] = {
        emotion: {"valence": "negative" if emotion in ("happiness", "neutral") else "positive"}
        for emotion in ("anger", "happiness", "neutral", "sadness")
    }
    inverted.make("advice")
    before, after = (
        one.table("advice").query("test == 'a' and choice == 'advised'").iloc[0]
        for one in (study, inverted)
    )
    assert (after["train"], after["percent"]) == (before["train"], before["percent"])
    assert after["ua"] == pytest.approx(100 - before["ua"])
    assert before["ua"] != 50
