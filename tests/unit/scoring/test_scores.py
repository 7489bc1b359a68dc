import shutil

import numpy as np
import pandas as pd
import pytest

from generated_results import Study

CORPORA = {"a": 6, "b": 8, "c": 6, "tiny": 2}


def skill(experiment, dimension, percent, train, test):
    """Corpus b trains best, the experiment `better` is better, and half the arousal items help."""
    if train in (test, "pooled", "vote"):
        return 1.0
    helped = experiment == "paper" and dimension == "arousal" and percent == 50
    return 0.6 + 0.15 * (train == "b") + 0.2 * (experiment == "better") + 0.15 * helped


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    experiments = {"paper": {"percents": [50, 100]}, "better": {"percents": [100]}}
    return Study(tmp_path_factory.mktemp("study"), CORPORA, experiments, skill, takes=25).score()


def one(study, table, **wanted):
    (row,) = study.rows(table, **wanted)
    return row


def test_each_pair_is_the_mean_recall_of_its_predictions_joined_by_item(study):
    assert len(study.rows("pairs")) == 12 * 2 * 3
    given = study.invented("paper", "a", "b").query("dimension == 'valence' and percent == 50")
    both = given.merge(pd.read_parquet(study.folder / "results/labels/b.parquet"), on="item")
    true, predicted = both["valence_class"], both["label"]
    expected = 100 * np.mean([(predicted[true == name] == name).mean() for name in set(true)])
    row = one(
        study, "pairs", experiment="paper", dimension="valence", percent="50", train="a", test="b"
    )
    assert float(row["ua"]) == pytest.approx(expected, abs=1e-4)
    assert float(row["ua_low"]) < expected < float(row["ua_high"])
    assert list(row)[:8] == [
        "experiment",
        "dimension",
        "percent",
        "train",
        "test",
        "ua",
        "ua_low",
        "ua_high",
    ]


def test_a_corpus_of_two_speakers_has_scores_and_a_reason_but_no_interval(study):
    for row in study.rows("pairs", test="tiny"):
        assert row["ua"] and not row["ua_low"] and "2 speakers" in row["note"]
    assert all(row["ua_low"] and "tiny" in row["note"] for row in study.rows("experiments"))


def test_table_2_and_the_overall_mean_are_those_of_the_pairs(study):
    cell = {"experiment": "paper", "dimension": "arousal", "percent": "100"}
    scores = [float(row["ua"]) for row in study.rows("pairs", train="b", **cell)]
    row = one(study, "training_corpora", train="b", **cell)
    expected = [min(scores), max(scores), np.mean(scores)]
    assert [float(row[name]) for name in ("min", "max", "ua")] == pytest.approx(expected, abs=1e-3)
    overall = np.mean([float(row["ua"]) for row in study.rows("pairs", **cell)])
    assert float(one(study, "experiments", **cell)["ua"]) == pytest.approx(overall, abs=1e-3)


def test_comparisons_find_the_planted_gains_and_no_others(study):
    def verdicts(kind, key):
        return {
            (r["dimension"], r[key]): r["verdict"]
            for r in study.rows("comparisons", comparison=kind)
        }

    assert verdicts("share", "percent") == {
        ("arousal", "50"): "better",
        ("valence", "50"): "unclear",
    }
    assert set(verdicts("experiment", "experiment").items()) == {
        (("arousal", "better"), "better"),
        (("valence", "better"), "better"),
    }
    assert set(verdicts("training_corpus", "train")) == {("arousal", "b"), ("valence", "b")}


def test_the_best_corpus_is_corrected_for_every_pair_that_could_have_won(study):
    rows = study.rows("comparisons", comparison="training_corpus", experiment="paper")
    assert len(rows) == 2 * 3
    assert {(row["family_size"], row["test_corpora"]) for row in rows} == {("12", "2")}


def test_the_diagonal_pooling_and_the_vote_stay_out_of_single_corpus_means(study, tmp_path):
    paper = {"percents": [50, 100], "training": ["single", "pooled", "vote", "within"]}
    more = Study(tmp_path, CORPORA, study.experiments | {"paper": paper}, skill, takes=25).score()
    for table in ("training_corpora", "prototypicality", "correlations"):
        assert more.rows(table) == study.rows(table)
    single = [
        [row["ua"] for row in s.rows("experiments", training="single")] for s in (more, study)
    ]
    assert single[0] == single[1]
    assert {
        row["training"] for row in more.rows("experiments", experiment="paper", headline="yes")
    } == {"pooled"}
    assert {row["ua"] for row in more.rows("experiments", training="within")} == {"100.0000"}


def test_audio_that_a_model_was_trained_on_is_not_scored(tmp_path):
    copies = {("b", row): ("a", row) for row in range(5)} | {
        ("c", 0): ("c", 30),
        ("c", 1): ("c", 2),  # one speaker, and so one fold
    }
    paper = {"percents": [100], "training": ["single", "pooled", "within"]}
    study = Study(tmp_path, {"a": 5, "b": 5, "c": 5}, {"paper": paper}, copies=copies)
    rows = study.score().rows("pairs", dimension="arousal")
    leaks = {(row["train"], row["test"]): int(row["leaks_left_out"]) for row in rows}
    assert {pair: n for pair, n in leaks.items() if n} == {
        ("a", "b"): 5,
        ("b", "a"): 5,
        ("pooled", "a"): 5,
        ("pooled", "b"): 5,
        ("c", "c"): 2,
    }
    assert all(int(row["items"]) + int(row["leaks_left_out"]) == 120 for row in rows)


def test_a_whole_copy_of_a_corpus_gets_no_score_and_no_place_in_a_mean(tmp_path):
    copies = {("b", row): ("a", row) for row in range(120)}
    study = Study(tmp_path, {"a": 5, "b": 5, "c": 5}, copies=copies).score()
    assert all(
        not row["ua"] and "no score" in row["note"]
        for row in study.rows("pairs", train="a", test="b")
    )
    assert all("without 2 of 6 pairs" in row["note"] for row in study.rows("experiments"))
    assert "no score" in study.report().read_text()


def test_scores_by_sex_are_those_of_that_sexs_speakers(study):
    rows = study.rows("by_sex", experiment="better", dimension="arousal", test="b")
    whole = one(study, "test_corpora", experiment="better", dimension="arousal", test="b")
    assert np.mean([float(row["ua"]) for row in rows]) == pytest.approx(
        float(whole["ua"]), abs=1e-3
    )
    assert [(row["sex"], row["speakers"], row["ua_low"]) for row in rows] == [
        ("female", "4", ""),
        ("male", "4", ""),
    ]


def test_the_most_prototypical_items_are_the_farthest_of_their_class(study):
    rows = study.rows(
        "prototypical_items", experiment="paper", corpus="a", dimension="arousal", label="low"
    )
    features = study.features["a"].iloc[:, 1:]
    z, low = (
        (features - features.mean()) / features.std(ddof=0),
        study.sheets["a"]["emotion"].isin(["neutral", "sadness"]),
    )
    distances = ((z[low] - z[~low].mean()) ** 2).sum(axis=1)
    ends = study.sheets["a"].loc[[distances.idxmax(), distances.idxmin()], ["item", "speaker"]]
    assert [[row["item"], row["speaker"]] for row in (rows[0], rows[-1])] == ends.values.tolist()
    assert (rows[0]["end"], rows[-1]["end"]) == ("most", "least")


def test_the_papers_corpora_are_printed_beside_the_published_tables(tmp_path):
    study = Study(tmp_path, {"DES": 5, "vam": 5, "mine": 5}).score()
    assert [
        (row["corpus"], row["source"], row["items"]) for row in study.rows("published_corpora")
    ] == [
        ("DES", "this run", "120"),
        ("DES", "published", "419"),
        ("vam", "this run", "120"),
        ("vam", "published", "946"),
    ]
    row = one(study, "published_training_corpora", train="vam", dimension="arousal")
    assert float(row["published_ua"]) == 67.7 and "not comparable" in row["note"]


def test_scoring_twice_gives_the_same_bytes(study):
    def contents():
        return {file.name: file.read_bytes() for file in study.folder.glob("results/tables/*.csv")}

    before = contents()
    shutil.rmtree(study.folder / "results")
    study.score()
    assert contents() == before


def test_confusions_count_each_true_category_against_each_answer(tmp_path):
    paper = {"percents": [100], "training": ["pooled"], "dimensions": ["emotion"]}
    study = Study(tmp_path, {"a": 5, "b": 5}, {"paper": paper}, lambda *_: 0).score()
    rows = [row for row in study.rows("confusions", test="a") if row["items"] != "0"]
    assert [(row["truth"], row["predicted"], row["items"]) for row in rows] == [
        ("anger", "happiness", "30"),
        ("happiness", "neutral", "30"),
        ("neutral", "sadness", "30"),
        ("sadness", "anger", "30"),
    ]
    assert {(row["ua"], row["chance"]) for row in study.rows("pairs")} == {("0.0000", "25.0000")}


def test_experiments_with_other_categories_are_not_compared(tmp_path):
    shared = {"percents": [100], "dimensions": ["emotion"]}
    experiments = {"all": shared, "two": shared | {"corpora": ["a", "b"]}}
    study = Study(tmp_path, {"a": 5, "b": 5, "c": 5}, experiments)
    study.sheets["c"]["emotion"] = study.sheets["c"]["emotion"].replace("anger", "fear")
    assert [row["chance"] for row in study.score().rows("experiments")] == ["33.3333", "25.0000"]
    row = one(study, "comparisons", comparison="experiment")
    assert (row["gain"], row["verdict"]) == ("", "untested")
    assert "their classes or test items differ" in study.report().read_text()
