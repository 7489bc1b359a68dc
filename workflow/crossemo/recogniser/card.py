"""What a model's card says of its training and its scores. All of it comes from what ran."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from crossemo.cross_corpus.training import QUADRANTS
from crossemo.recogniser.calibration import calibration_error, fit_factor, logits_of
from crossemo.recogniser.heads import Head
from crossemo.recogniser.model import Voters, variety_of
from crossemo.recogniser.novelty import novelty, novelty_limit
from crossemo.scoring.cells import Cell, by_seed, mean_of
from crossemo.scoring.truth import Truth
from crossemo.statistics.moments import Moments
from crossemo.tables.rows import score_row
from crossemo.tasks import task_of


def training_of(voters: Voters) -> dict[str, Any]:
    def sentences(heads: Sequence[Head]) -> list[str]:
        return list(dict.fromkeys(s.sentence for head in heads for s in head.steps if s.sentence))

    return {
        "quadrants": all(QUADRANTS in head.steps for head in voters.adapted),
        "steps": sentences(voters.adapted),
        "steps_for_files_alone": sentences(voters.alone),
    }


def scores_of(cells: Sequence[Cell], dimension: str, seed: int, percent: int) -> dict[str, Any]:
    own = [cell for cell in cells if (cell.dimension, cell.percent) == (dimension, percent)]
    own = by_seed(own).get(seed, own)
    measure, row = own[0].task.measure, score_row(own, mean_of(own))
    by_corpus = {cell.test: _rounded(cell.estimate(measure).value) for cell in own}
    return {
        **{name: _rounded(row[name]) for name in measure.columns},
        "note": row["note"],
        f"{measure.name}_by_corpus": by_corpus,
    }


def on_unseen(
    corpora: Iterable[tuple[np.ndarray, Sequence[Mapping[str, Head]]]],
) -> tuple[float, dict[str, float]]:
    """The limit of novelty, and each dimension's typical variety.

    Each corpus's features come with the voters that were not trained on it, by dimension.
    """
    distances, varieties = [], defaultdict(list)
    for values, voters in corpora:
        heads = {dimension: [voter[dimension] for voter in voters] for dimension in voters[0]}
        for dimension, own in heads.items():
            varieties[dimension].append(variety_of(own, values))
        distances.append(novelty(values, Moments.pooled([head.moments for head in own])))
    typical = {dimension: round(median(found), 4) for dimension, found in varieties.items()}
    return round(novelty_limit(distances), 4), typical


def calibration_of(
    files: Mapping[str, Path],
    truths: Mapping[str, Truth],
    trained_on: Collection[str],
    scored: tuple[str, int, int],
) -> dict[str, Any]:
    """From each held-out corpus's predictions for a dimension, seed and share.

    A test side's labels have no part in a model, so only the corpora that it is trained on fit the
    factor. Each corpus's error is under the factor of the others.
    """
    from crossemo.cross_corpus.prediction import read_predictions

    held_out = {}
    for corpus, file in files.items():
        for goal, percent, seed, answers, *_ in read_predictions(file).blocks:
            if goal.classes and (goal.dimension, seed, percent) == scored:
                truth = truths[corpus]
                targets = task_of(goal).targets(goal, truth.labels)[truth.rows(answers["item"])]
                if (rows := ~np.isnan(targets) & ~answers["heard"]).any():
                    held_out[corpus] = logits_of(goal, answers)[rows], targets[rows].astype(int)

    def factor(without: str | None = None) -> float:
        own = [one for name, one in held_out.items() if name in trained_on and name != without]
        return _factor(own) if own else 1

    errors = [
        calibration_error(factor(n) * logits, truth) for n, (logits, truth) in held_out.items()
    ]
    return {"calibration": factor(), "calibration_error": _rounded(fmean(errors))} if errors else {}


def _factor(corpora: Sequence[tuple[np.ndarray, np.ndarray]]) -> float:
    """Corpora weigh alike, and so do the classes within each."""
    weights = [1 / np.bincount(truth)[truth] / len(set(truth)) for _, truth in corpora]
    logits, truth = map(np.concatenate, zip(*corpora, strict=True))
    return fit_factor(logits, truth, np.concatenate(weights))


def _rounded(score: float) -> float | None:
    return None if math.isnan(score) else round(float(score), 3)
