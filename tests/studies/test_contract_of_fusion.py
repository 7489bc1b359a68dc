"""The contract, for fusion on either kind of vector, and what it shares with the other study."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from disguise import disguised
from harness import Study
from planted import hummed_corpus

FUSED = {"study": "fusion", "percents": [30, 100], "inner_folds": 2, "seeds": [3]}
EXPERIMENTS = {
    "fisher": FUSED | {"dimensions": ["valence"], "folds": 3, "mixture": {"components": 2}},
    "columns": FUSED | {"dimensions": ["PHQ8"], "folds": "part", "features": "is09"},
}
WITHIN = {"features": "is09", "dimensions": ["valence"], "training": ["within"], "folds": 3}
WITHIN |= {"corpora": ["b"], "task": "regression", "seeds": [3]}


def predictions(study, name):
    files = sorted((study.folder / "results/predictions" / name).iterdir())
    frames = pd.concat(pd.read_parquet(file).assign(system=file.stem) for file in files)
    return frames.query("corpus == 'b'").set_index(["system", "item"]).sort_index()


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Speaker 5 is in no part, and every sixteenth clip has no PHQ8."""
    folder, corpora = tmp_path_factory.mktemp("contract"), {}
    for name in "ab":
        corpora[name] = hummed_corpus(folder / name) | {"scales": {"phq8": [0, 24]}}
        sheet = pd.read_csv(folder / name / "labels.csv")
        sheet["PHQ8"] = (27 - 5 * sheet["valence"]).where(sheet.index % 16 > 0)
        sheet["part"] = sheet["speaker"].map({"s0": 1, "s1": 1, "s2": 2, "s3": 2, "s4": 3})
        sheet["speaker"] += name
        sheet.to_csv(folder / name / "labels.csv", index=False)
    study = Study(folder, {"corpora": corpora, "experiments": EXPERIMENTS | {"within": WITHIN}})
    study.make()
    return study


@pytest.fixture(scope="module")
def disguise(study, tmp_path_factory):
    fused = replace(study, config=study.config | {"experiments": EXPERIMENTS})
    folder = tmp_path_factory.mktemp("disguised") / "study"
    return disguised(fused, folder, "b", "s0b", ["valence", "PHQ8"], "results/tables/fusion.csv")


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_neither_test_labels_nor_names_of_files_reach_a_prediction(study, disguise, name):
    (other, names), before = disguise, predictions(study, name)
    after = predictions(other, name).rename(index=names).sort_index()
    unseen = before["fold"] == before.loc[("MP", "0.wav"), "fold"]
    pd.testing.assert_frame_equal(before[unseen], after[unseen], check_exact=True)
    # The other folds train on the scrambled labels, which shows that they were changed.
    assert not np.allclose(before["prediction"][~unseen], after["prediction"][~unseen])


@pytest.mark.parametrize(
    ("name", "dimension", "items"), [("fisher", "valence", 48), ("columns", "phq8", 37)]
)
def test_the_planted_signal_is_found_in_the_rated_items_of_the_folds(study, name, dimension, items):
    rows = study.table("fusion").query("experiment == @name")
    facts = rows[["dimension", "items", "speaker_independent", "leaks_left_out"]]
    assert facts.drop_duplicates().to_numpy().tolist() == [[dimension, items, "yes", 0]]
    assert (rows["spearman"] > 0.7).all()


def test_its_folds_are_those_of_within(study):
    within = pd.read_parquet(study.folder / "results/predictions/within/b/b.parquet")
    fused = predictions(study, "fisher").loc["MP"]
    assert fused["fold"].to_dict() == within.set_index("item")["fold"].to_dict()
