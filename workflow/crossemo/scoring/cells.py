"""The cells of the train-by-test matrices, and their means."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import numpy as np

from crossemo.scoring.systems import TRAININGS, training_of
from crossemo.scoring.truth import Truth, codes
from crossemo.statistics.accuracy import count, resample_ua, ua_estimate
from crossemo.statistics.jackknife import Comparison, Estimate, Resampled, average, difference
from crossemo.statistics.means import mean_gain, mean_ua
from crossemo.storage import Columns, rows_of

SEXES = ("female", "male")


@dataclass(frozen=True)
class Pair:
    experiment: str
    train: str
    test: str
    synthetic: bool
    test_audio_used: bool


@dataclass(frozen=True)
class Cell(Pair):
    """One model's score on one test corpus. `ua` is None where a class has no item left."""

    dimension: str
    percent: int
    classes: Sequence[str]
    confusions: np.ndarray  # true classes by predicted ones
    leaks: int
    estimate: Estimate
    ua: Resampled | None
    by_sex: Mapping[str, Resampled]

    @property
    def training(self) -> str:
        return training_of(self.train, self.test)

    @property
    def chance(self) -> float:
        return 100 / max(2, int(self.confusions.any(axis=1).sum()))


def score_pair(
    pair: Pair,
    predictions: Columns,
    truth: Truth,
    trained_on: Sequence[str],
    classes: Mapping[str, Sequence[str]],
) -> Iterator[Cell]:
    """A cell per dimension and share, without the items whose audio the model was trained on."""
    rows = rows_of(predictions["item"], truth.labels["item"])
    leaked = truth.leaked(trained_on)
    sexes = codes(truth.labels["sex"], SEXES)
    for dimension, names in classes.items():
        true = truth.classes(dimension, names)
        scored = (true >= 0) & ~leaked
        needed = np.unique(true[true >= 0])
        of_dimension = predictions["dimension"] == dimension
        for percent in np.unique(predictions["percent"][of_dimension]).tolist():
            block = of_dimension & (predictions["percent"] == percent)
            predicted = np.full(len(true), -1)
            predicted[rows[block]] = codes(predictions["label"][block], names)
            if (predicted[scored] < 0).any() or np.bincount(rows[block]).max() > 1:
                raise ValueError(f"{pair}: not every item has one prediction of {dimension}")
            counts = _counts(truth.groups, true, predicted, scored, needed)
            by_sex = {
                sex: _counts(truth.groups, true, predicted, scored & (sexes == code), needed)
                for code, sex in enumerate(SEXES)
            }
            leaks = int(((true >= 0) & leaked).sum())
            yield Cell(
                **vars(pair),
                dimension=dimension,
                percent=percent,
                classes=names,
                confusions=count(true[scored], predicted[scored], (len(names), len(names))),
                leaks=leaks,
                estimate=ua_estimate(*counts) if counts else _no_score(leaks),
                ua=resample_ua(*counts) if counts else None,
                by_sex={sex: resample_ua(*one) for sex, one in by_sex.items() if one},
            )


def split(cells: Iterable[Cell], *keys: str) -> dict[Any, list[Cell]]:
    """Cells by the values of some attributes, in sorted order."""
    parts, key = defaultdict(list), attrgetter(*keys)
    for cell in cells:
        parts[key(cell)].append(cell)
    return dict(sorted(parts.items()))


def at_largest_share(cells: Sequence[Cell]) -> list[Cell]:
    largest = max((cell.percent for cell in cells), default=0)
    return [cell for cell in cells if cell.percent == largest]


def headline(cells: Sequence[Cell]) -> list[Cell]:
    """The cells that stand for an experiment: its most pooled training, on its largest share."""
    by_training = split(cells, "training")
    return at_largest_share(next((by_training[t] for t in TRAININGS if t in by_training), []))


def mean_of(cells: Sequence[Cell]) -> Estimate:
    """The mean over test corpora of the mean over training corpora."""
    scores = by_test_corpus(cells, lambda cell: cell.ua)
    if len(cells) == 1 or not scores:
        return cells[0].estimate
    mean = mean_ua(scores)
    if lacking := sum(cell.ua is None for cell in cells):
        note = f"without {lacking} of {len(cells)} pairs, which have no score"
        return replace(mean, note="; ".join(filter(None, [note, mean.note])))
    return mean


def gain_of(cells: Sequence[Cell], baseline: Sequence[Cell]) -> tuple[Comparison, int] | None:
    """The paired gain on the test corpora that both sides have, and their number."""
    ours, theirs = (by_test_corpus(side, lambda cell: cell.ua) for side in (cells, baseline))
    gains = {test: difference(ours[test], theirs[test]) for test in ours if test in theirs}
    if not gains:
        return None
    if list(cells[0].classes) != list(baseline[0].classes):
        return Comparison(math.nan, note="no gain: the categories differ"), len(gains)
    return mean_gain(gains), len(gains)


def by_test_corpus(
    cells: Iterable[Cell], score: Callable[[Cell], Resampled | None]
) -> dict[str, Resampled]:
    """Models tested on one corpus share its speakers, so they are averaged before resampling."""
    scores = {
        test: [one for one in map(score, part) if one]
        for test, part in split(cells, "test").items()
    }
    return {test: average(part) for test, part in scores.items() if part}


def _counts(
    groups: np.ndarray,
    true: np.ndarray,
    predicted: np.ndarray,
    rows: np.ndarray,
    needed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray] | None:
    """Hits and items per group and class, or nothing if a needed class has no item."""
    if len(needed) < 2:
        return None
    shape, right = (groups.max() + 1, needed.max() + 1), rows & (true == predicted)
    items = count(groups[rows], true[rows], shape)
    if not items[:, needed].any(axis=0).all():
        return None
    return count(groups[right], true[right], shape), items


def _no_score(leaks: int) -> Estimate:
    cause = "the training data holds the audio of a whole class" if leaks else "under two classes"
    return Estimate(math.nan, note=f"no score: {cause}")
