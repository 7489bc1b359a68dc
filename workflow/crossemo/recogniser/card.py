"""What a model's card says of its training and its scores. All of it comes from what ran."""

import math
from collections.abc import Sequence
from typing import Any

from crossemo.cross_corpus.training import QUADRANTS
from crossemo.recogniser.heads import Head
from crossemo.scoring.cells import Cell, by_seed, mean_of
from crossemo.tables.rows import score_row


def training_of(heads: Sequence[Head]) -> dict[str, Any]:
    steps = dict.fromkeys(step for head in heads for step in head.steps if step.sentence)
    return {
        "quadrants": all(QUADRANTS in head.steps for head in heads),
        "steps": [step.sentence for step in steps],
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


def _rounded(score: float) -> float | None:
    return None if math.isnan(score) else round(float(score), 3)
