"""All the heads of one training side, by seed, fold, share and dimension, and their folder."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crossemo.cross_corpus.fitting import Fitting
from crossemo.cross_corpus.splits import folds_of
from crossemo.cross_corpus.training import Source, Training
from crossemo.recogniser.heads import Head, read_head, write_heads
from crossemo.scoring.systems import FULL_SHARE
from crossemo.settings import Settings
from crossemo.storage import Columns, read_columns, write_columns
from crossemo.tasks import Goal

INDEX, ROSTER = "fits.json", "roster.parquet"
# A selector looks at no more of the test audio, so that its cost is linear in the training items.
MOST_TARGET_ITEMS = 2000


class Side(Settings):
    """How one or several corpora are trained on."""

    fitting: Fitting
    percents: list[int]
    seeds: list[int]
    split: str | None
    # Set for the cross-validation of one corpus.
    folds: int | str | None


class Fit(NamedTuple):
    """`split` numbers the roster's columns that say which rows it has heard, and is tested on."""

    seed: int
    split: int
    percent: int
    head: Head


def target_sample(source: Source) -> np.ndarray:
    """Rows are in the order of their audio's digests, so the first are a fair sample."""
    recordings, rows = source.recordings(), np.flatnonzero(source.split.test)[:MOST_TARGET_ITEMS]
    return recordings.normalised([(slice(None), recordings.moments)], rows)


def train_side(
    folder: Path,
    side: Side,
    sources: Sequence[Source],
    goals: Sequence[Goal],
    target: np.ndarray | None = None,
) -> None:
    """The one path by which every protocol fits its models."""
    roster = {
        name: np.concatenate([one.labels[name] for one in sources]) for name in ("item", "speaker")
    }
    roster["corpus"] = np.repeat(
        [one.name for one in sources], [len(one.split.train) for one in sources]
    )
    looks = side.fitting.methods["selector"].uses_test_audio and min(side.percents) < FULL_SHARE
    fits = []
    for split, (seed, parts) in enumerate(_splits(side, sources)):
        roster[f"heard {split}"] = np.concatenate(
            [one.split.train | one.split.dev for one in parts]
        )
        if side.folds:
            roster[f"tested {split}"] = parts[0].split.test
            target = target_sample(parts[0]) if looks else None
        training = Training(parts, side.fitting, seed, target)
        for percent in side.percents:
            fits += [Fit(seed, split, percent, head) for head in training.heads(goals, percent)]
    facts = write_heads(folder, {str(number): fit.head for number, fit in enumerate(fits)})
    # Heads that were one problem share their predictor, and so their outputs, once read too.
    shared = [
        n > 0 and fit.head.predictor is fits[n - 1].head.predictor for n, fit in enumerate(fits)
    ]
    index = [
        [*fit[:3], one, same] for fit, one, same in zip(fits, facts.values(), shared, strict=True)
    ]
    (folder / INDEX).write_text(json.dumps(index))
    write_columns(folder / ROSTER, roster)


def _splits(side: Side, sources: Sequence[Source]) -> Iterator[tuple[int, Sequence[Source]]]:
    for seed in side.seeds:
        if side.folds is None:
            yield seed, sources
        else:
            [one] = sources
            for split in folds_of(one.name, one.labels, side.folds, seed):
                yield seed, [replace(one, split=split)]


@dataclass(frozen=True)
class Fits:
    """A folder that `train_side` wrote."""

    folder: Path

    def __iter__(self) -> Iterator[Fit]:
        """One at a time, since an estimator may hold its training data."""
        head = None
        for number, (*place, facts, same) in enumerate(
            json.loads((self.folder / INDEX).read_bytes())
        ):
            read = read_head(self.folder, str(number), facts, trust=None)
            head = replace(read, predictor=head.predictor) if head and same else read
            yield Fit(place[0], place[1], place[2], head)

    def roster(self) -> Columns:
        return read_columns(self.folder / ROSTER)

    def heads(self, seed: int, percent: int) -> dict[str, Head]:
        """By dimension, of a side without folds."""
        return {
            f.head.goal.dimension: f.head for f in self if (f.seed, f.percent) == (seed, percent)
        }
