"""The contract: neither a test corpus's labels nor its files' names reach a prediction."""

import shutil

import numpy as np
import pandas as pd

KEYS = ["file", "dimension", "seed", "shots", "condition", "item"]


def predictions(study, experiment):
    root = study.folder / "results/predictions" / experiment
    files = sorted(root.rglob("*.parquet"))
    rows = pd.concat(pd.read_parquet(f).assign(file=str(f.relative_to(root))) for f in files)
    return rows.set_index([key for key in KEYS if key in rows]).sort_index()


def disguised(study, folder, corpus, speaker=None, labels=("arousal", "valence"), to="predictions"):
    """The study from nothing, with all files renamed and the corpus's labels scrambled.

    With `speaker`, only theirs are. Returns the study, and the old name of each file.
    """
    other, labels = study.copy(folder), list(labels)
    for made in ("results", "cache"):
        shutil.rmtree(folder / made)
    for file in folder.glob("*/labels.csv"):
        sheet = pd.read_csv(file)
        new_names = {f"z{900 - row}.wav": old for row, old in enumerate(sheet["file"])}
        for new, old in new_names.items():
            file.with_name(old).rename(file.with_name(new))
        if file.parent.name == corpus:
            rows = sheet.index[sheet["speaker"] == speaker] if speaker else sheet.index
            sheet.loc[rows, labels] = sheet.loc[np.roll(rows, 1), labels].set_axis(rows)
            names = new_names
        sheet.assign(file=list(new_names)).to_csv(file, index=False)
    # A user's methods are loaded once in a process.
    (other.run if "CROSSEMO_METHODS" in other.env else other.make)(to)
    return other, names


def assert_same_predictions(study, disguise, experiment, items=None):
    """`items` are those whose models were not trained on the scrambled labels, if not all."""
    other, names = disguise
    before = predictions(study, experiment)
    after = predictions(other, experiment).rename(index=names, level="item").sort_index()
    unseen = before.index.get_level_values("item").isin(items or names.values())
    assert unseen.any()
    pd.testing.assert_frame_equal(before[unseen], after[unseen], atol=1e-5)
    # Other folds train on the scrambled labels, which shows that they were changed.
    assert unseen.all() or not before.equals(after)
