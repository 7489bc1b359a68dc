"""Conditions, shots and layers each find an effect that is planted, and none where none is."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
import soundfile

from crossemo import Results
from crossemo.core.seeds import generator
from crossemo.errors import InputError
from crossemo.studies.cross_corpus.fits import Fits
from generated_results import text_of
from harness import Study
from planted import DIRECTIONS, FEATURES, hummed_corpus, planted, planted_study, write_planted

AROUSAL = {"dimensions": ["arousal"], "train": ["a", "b"], "test": ["c"]}
PLANTING = {"speakers": 8, "clips": 24, "voices": 0.2}


def means(study, table, experiment):
    rows = study.table(table).query("experiment == @experiment and test == '(mean)'")
    return rows.set_index(rows.iloc[:, 2].astype(str))


def stored(study, path):
    return pd.read_parquet(study.folder / "results/predictions" / f"{path}.parquet")


@pytest.fixture(scope="module")
def degraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("conditions")
    (folder / "hum").mkdir()
    soundfile.write(folder / "hum/a.wav", generator(0).normal(0, 0.1, 8000), 16_000)
    plain = {"features": "is09", "train": ["a"], "test": ["b"], "percents": [100]}
    conditions = ["telephone", {"noise": 60, "noise_files": "hum"}]
    config = {
        "corpora": {name: hummed_corpus(folder / name) for name in "ab"},
        "experiments": {"plain": plain, "tried": plain | {"conditions": conditions}},
    }
    study = Study(folder, config)
    return study, study.make()


def test_a_telephone_removes_the_cue_above_its_band_and_faint_noise_removes_none(degraded):
    rows = means(degraded[0], "conditions", "tried").set_index("dimension", append=True)
    assert rows.ua["clean"].min() > 95
    assert rows.ua["telephone", "arousal"] < 70
    assert rows.verdict.dropna().to_dict() == {
        ("telephone", "arousal"): "worse",
        ("telephone", "valence"): "unclear",
        ("noise 60 dB from hum", "arousal"): "unclear",
        ("noise 60 dB from hum", "valence"): "unclear",
    }
    assert rows.gain["telephone"].tolist() == pytest.approx(
        (rows.ua["telephone"] - rows.ua["clean"]).tolist(), abs=1e-3
    )


def test_degraded_audio_reaches_no_training_and_no_other_table(degraded):
    study, jobs = degraded
    extracted = Counter(job["corpus"] for rule, job in jobs if rule == "extract_features")
    assert extracted == {"a": 1, "b": 3}
    for name in ("pairs", "experiments", "test_corpora"):
        rows = study.table(name).set_index("experiment")
        assert (
            rows.loc["tried"]
            .reset_index(drop=True)
            .equals(rows.loc["plain"].reset_index(drop=True))
        )
    assert stored(study, "tried/a/b").equals(stored(study, "plain/a/b"))
    assert set(stored(study, "tried/a/b/conditions_telephone").condition) == {"telephone"}


def test_a_notebook_gets_the_clean_predictions_and_the_degraded_ones_apart(degraded):
    results = Results(degraded[0].folder / "results")
    clean, varied = (results.predictions("tried", variants=given) for given in (False, True))
    assert len(clean) == 96 and "condition" not in clean
    assert varied.groupby("condition").size().to_dict() == {
        "noise 60 dB from hum": 96,
        "telephone": 96,
    }


def test_degraded_features_are_cached_by_condition_seed_and_the_noises_content(degraded, tmp_path):
    study = degraded[0].copy(tmp_path / "copy")

    def extractions():
        before = set(study.folder.glob("cache/features/*/*.arrow"))
        study.make("features")
        return len(set(study.folder.glob("cache/features/*/*.arrow")) - before)

    (study.folder / "hum").rename(study.folder / "moved")
    (study.folder / "b/0.wav").rename(study.folder / "b/z.wav")
    sheet = study.folder / "b/labels.csv"
    sheet.write_text(sheet.read_text().replace("\n0.wav", "\nz.wav"))
    study.config["experiments"]["tried"]["conditions"][1]["noise_files"] = "moved"
    assert extractions() == 0
    study.config["seed"] = 1
    assert extractions() == 1
    soundfile.write(study.folder / "moved/a.wav", generator(1).normal(0, 0.1, 8000), 16_000)
    assert extractions() == 1


def test_ten_draws_of_shots_extract_nothing(degraded, tmp_path):
    study = degraded[0].copy(tmp_path / "copy")
    study.config["experiments"]["plain"] |= {"shots": [0, 2], "draws": 10}
    rules = {rule for rule, _ in study.make("predictions")}
    assert rules == {"train_model", "predict_pair"}
    assert set(stored(study, "plain/a/b/shots_2").seed) == set(range(10))


@pytest.fixture(scope="module")
def few(tmp_path_factory):
    """Corpus c expresses arousal in a way of its own, and corpus d as the others do."""
    folder, shots = tmp_path_factory.mktemp("shots"), {"shots": [0, 2, 20], "draws": 3}
    study = planted_study(folder, "abcd", PLANTING, few=AROUSAL | shots | {"test": ["c", "d"]})
    sheet, features = planted("c", **PLANTING, strength=0)
    own = generator(0, "own").normal(size=len(FEATURES))
    own -= (own @ DIRECTIONS[0]) / (DIRECTIONS[0] @ DIRECTIONS[0]) * DIRECTIONS[0]
    features[FEATURES] += np.outer(np.sign(sheet.arousal - 3), 0.5 * own).astype(np.float32)
    write_planted(folder, "c", sheet, features)
    study.make()
    return study


def test_shots_help_a_corpus_that_differs_and_not_one_that_does_not(few):
    rows = few.table("shots").set_index(["test", "shots"])
    assert rows.ua["c", 0] < 65 and rows.ua["c", 0] < rows.ua["c", 2] < rows.ua["c", 20]
    assert (rows.verdict["c", 20], rows.verdict["d", 20]) == ("better", "unclear")
    assert rows.ua["c", 0] == few.table("pairs").set_index("test").ua["c"]
    assert rows.ua_sd["c", 2] > 0 and rows.seeds["c", 2] == 3
    assert ((rows.target_labels_used == "yes") == (rows.index.get_level_values(1) > 0)).all()
    assert set(rows.speaker_independent) == {"yes"}


def test_every_draw_scores_every_item_once_with_k_clips_a_class_of_other_speakers(few):
    sheet = pd.read_csv(few.folder / "c.csv").set_index("item")
    for _, draw in stored(few, "few/pooled/c/shots_20").groupby("seed"):
        assert list(draw["item"]) == list(sheet.index) and set(draw.shots) == {"20"}
    drawn = {}
    for folder in few.folder.glob("results/work/train_model/**/models"):
        own = pd.DataFrame(Fits(folder).roster()).query("corpus == 'c'")
        for split in range(6 * (not own.empty)):
            lent, scored = (
                sheet.loc[own["item"][own[f"{c} {split}"]]] for c in ("trained", "tested")
            )
            assert set(lent.speaker).isdisjoint(scored.speaker) and len(scored) == len(sheet) / 2
            assert (lent.arousal > 3).sum() == len(lent) / 2
            drawn[len(lent) // 2, split] = frozenset(lent.index)
    assert len(set(drawn.values())) == 12
    assert all(drawn[2, split] < drawn[20, split] for split in range(6))


@pytest.fixture(scope="module")
def layered(tmp_path_factory):
    """Layer 2 holds the signal of the training corpora, and layer 10 more of corpus c's."""
    folder, sweep = tmp_path_factory.mktemp("layers"), AROUSAL | {"compare_layers": True}
    study = planted_study(
        folder,
        planting=PLANTING,
        sweep=sweep,
        second=AROUSAL | {"features": "second"},
        alike=sweep | {"features": "alike"},
    )
    for name in "abc":
        strengths = {1: 0, 2: 1.5, 10: 4 if name == "c" else 0.6}
        for file, own in (("", strengths), ("2", {2: 1.5}), ("alike", dict.fromkeys((1, 2), 1))):
            layers = [
                planted(f"{name}{layer * (file != 'alike')}", **PLANTING, strength=strength)[1]
                .drop(columns="item")
                .add_prefix(f"layer{layer}_")
                for layer, strength in own.items()
            ]
            items = planted(name, **PLANTING)[0]["item"]
            pd.concat([items, *layers], axis=1).to_parquet(folder / f"{name}{file}.parquet")
    study.config["feature_sets"] |= {
        "second": {"files": "{corpus}2.parquet"},
        "alike": {"files": "{corpus}alike.parquet"},
    }
    study.make()
    return study


def test_the_layer_is_chosen_in_training_although_another_is_best_on_the_test(layered):
    rows = means(layered, "layers", "sweep")
    assert list(rows.index) == ["all", "1", "2", "10", "chosen"]
    assert rows.verdict["1"] == "worse" and rows.ua["1"] < 60
    assert rows.ua["10"] > rows.ua["2"] == rows.ua["chosen"]
    assert rows.chosen.dropna().to_dict() == {"2": 100}
    assert set(means(layered, "layers", "alike").verdict.dropna()) == {"unclear"}


def test_a_layer_of_the_sweep_predicts_as_that_layer_alone_does(layered):
    swept = stored(layered, "sweep/pooled/c/layers").query("layer == '2'").drop(columns="layer")
    pd.testing.assert_frame_equal(
        swept.reset_index(drop=True), stored(layered, "second/pooled/c"), atol=1e-4
    )


def test_the_report_has_a_sentence_a_figure_and_the_method_of_each(degraded, few, layered):
    for study, experiment, kind, finding, method in (
        (degraded[0], "tried", "conditions", "With telephone there is a clear loss", "3,400 Hz"),
        (few, "few", "shots", "These gains use labels of the test corpus", "into halves"),
        (layered, "sweep", "layers", "the training data chose (2)", "on each layer alone"),
    ):
        page = study.folder / "results/report.html"
        assert finding in text_of(page, "findings")
        assert method in text_of(page, "methods")
        assert (study.folder / f"results/figures/{experiment}/{kind}.pdf").is_file()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"shots": [49]}, "in corpus 'c' such a half has as few as 48 items of the arousal 'low'"),
        ({"shots": [1], "train": None, "test": None, "corpora": ["a"]}, "need a test corpus that"),
        ({"draws": 3}, "no effect without `shots`"),
        ({"conditions": ["telephone"]}, "come from your own files"),
        ({"compare_layers": True}, "in columns named like layer1_0"),
        ({"compare_layers": True, "features": "is09"}, "an encoder with two layers or more"),
    ],
)
def test_a_variant_that_cannot_work_is_refused(tmp_path, keys, message):
    with pytest.raises(InputError, match=message):
        planted_study(tmp_path, planting=PLANTING, one=AROUSAL | keys).make("predictions")
