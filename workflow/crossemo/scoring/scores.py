"""The tables of scores: every pair, and means by training corpus, test corpus and experiment."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from crossemo.dimensions import EMOTION
from crossemo.export import Row
from crossemo.scoring.cells import (
    SEXES,
    Cell,
    at_largest_share,
    by_test_corpus,
    headline,
    mean_of,
    split,
)
from crossemo.scoring.rows import TAIL, UA, Table, score_row
from crossemo.scoring.systems import MEAN, SINGLE, WITHIN
from crossemo.statistics.jackknife import Estimate, Resampled
from crossemo.statistics.means import mean_ua

KEYS = ("experiment", "dimension", "percent")


def pairs_table(cells: Sequence[Cell]) -> Table:
    columns = (*KEYS, "train", "test", *UA, "training", "chance", "items", "leaks_left_out", *TAIL)
    rows = (
        score_row([cell], cell.estimate)
        | {"items": cell.confusions.sum(), "leaks_left_out": cell.leaks}
        for (cell,) in split(cells, *KEYS, "train", "test").values()
    )
    return Table(columns, rows)


def training_corpora_table(cells: Sequence[Cell]) -> Table:
    """The paper's Table 2, at every share."""
    rows = []
    for part in split(_single(cells), *KEYS, "train").values():
        scores = [cell.ua.value for cell in part if cell.ua]
        extremes = {"min": min(scores, default=math.nan), "max": max(scores, default=math.nan)}
        rows.append(score_row(part, mean_of(part)) | extremes | {"test_corpora": len(scores)})
    return Table((*KEYS, "train", "test_corpora", "min", "max", *UA, "chance", *TAIL), rows)


def test_corpora_table(cells: Sequence[Cell]) -> Table:
    """How well the other corpora's models do on each corpus."""
    rows = (
        score_row(part, mean_of(part))
        for study in split(cells, "experiment", "dimension").values()
        for part in split(
            at_largest_share(_single(study)) or _crossing(headline(study)), "test"
        ).values()
    )
    return Table((*KEYS, "training", "test", *UA, "chance", *TAIL), rows)


def experiments_table(cells: Sequence[Cell], features: Mapping[str, str]) -> Table:
    rows = []
    for (experiment, _), study in split(cells, "experiment", "dimension").items():
        leading = next(iter(split(headline(study), "training", "percent")), None)
        for system, part in split(study, "training", "percent").items():
            rows.append(
                score_row(part, mean_of(part))
                | {"features": features[experiment], "headline": system == leading}
                | {"test_corpora": len({cell.test for cell in part if cell.ua})}
            )
    columns = (*KEYS, "training", "headline", "features", "test_corpora", *UA, "chance", *TAIL)
    return Table(columns, rows)


def by_sex_table(cells: Sequence[Cell]) -> Table:
    """Each experiment's headline by sex; the mean is over the corpora that have both."""
    studies = split(cells, "experiment", "dimension").values()
    rows = [row for study in studies for row in _by_sex(headline(study))]
    return Table((*KEYS, "training", "test", "sex", "speakers", *UA, *TAIL), rows)


def confusions_table(cells: Sequence[Cell]) -> Table:
    """Of emotion categories; with single training corpora, summed over their models."""
    rows = []
    for study in split(
        (cell for cell in cells if cell.dimension == EMOTION), "experiment"
    ).values():
        for part in split(at_largest_share(study), "training", "test").values():
            totals: dict[tuple[str, str], int] = {}
            for cell in part:
                for (true, predicted), items in np.ndenumerate(cell.confusions):
                    key = cell.classes[true], cell.classes[predicted]
                    totals[key] = totals.get(key, 0) + int(items)
            shared = score_row(part, Estimate(math.nan))
            for (truth, answer), items in sorted(totals.items()):
                if of_class := sum(n for (name, _), n in totals.items() if name == truth):
                    counted = {"items": items, "share": 100 * items / of_class}
                    rows.append(shared | {"truth": truth, "predicted": answer} | counted)
    columns = ("experiment", "percent", "training", "test", "truth", "predicted", "items", "share")
    return Table((*columns, "test_audio_used", "data"), rows)


def _single(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.training == SINGLE]


def _crossing(cells: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell.training != WITHIN]


def _of_sex(cells: Sequence[Cell], sex: str) -> dict[str, Resampled]:
    return by_test_corpus(cells, lambda cell: cell.by_sex.get(sex))


def _by_sex(cells: Sequence[Cell]) -> Iterator[Row]:
    scores = {sex: _of_sex(cells, sex) for sex in SEXES}
    tests = sorted({test for by_test in scores.values() for test in by_test})
    both = [test for test in tests if all(test in by_test for by_test in scores.values())]
    for name, members in [*((test, [test]) for test in tests), (MEAN, both)]:
        for sex in SEXES:
            if part := {test: scores[sex][test] for test in members if test in scores[sex]}:
                row = score_row([cell for cell in cells if cell.test in part], mean_ua(part))
                speakers = sum(score.groups for score in part.values())
                yield row | {"test": name, "sex": sex, "speakers": speakers}
