"""What a final model may claim: the scores of its recipe, leaving out one corpus at a time."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from crossemo.cross_corpus.decisions import prediction_columns
from crossemo.recogniser.model import Voters
from crossemo.recogniser.novelty import novelty, novelty_limit
from crossemo.scoring.cells import Cell, Pair, mean_of, score_pair
from crossemo.scoring.systems import FULL_SHARE, POOLED
from crossemo.scoring.truth import Truth
from crossemo.storage import read_matrix, rows_of


def assess(
    modes: Mapping[str, Any],
    dimension: str,
    voters_without: Callable[[str], Voters],
    matrices: Mapping[str, Path],
    truths: Mapping[str, Truth],
) -> dict[str, Any]:
    """The card's modes with their scores, and its limit for the flag."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    distances = []
    for corpus, truth in truths.items():
        matrix, voters = read_matrix(matrices[corpus]), voters_without(corpus)
        speakers = truth.labels["speaker"][rows_of(matrix.items, truth.labels["item"])]
        classes = {dimension: voters.alone[0].classes}
        others = [other for other in truths if other != corpus]
        distances.append(novelty(matrix.values, voters.moments))
        for mode in modes:
            decided = {(FULL_SHARE, dimension): voters.decide(modes, mode, matrix.values, speakers)}
            predictions = prediction_columns(matrix.items, decided, classes)
            pair = Pair(mode, POOLED, corpus, synthetic=False, test_audio_used=True)
            cells[mode] += score_pair(pair, predictions, truth, others, classes)
    return {
        "modes": {mode: {**how, **_scores(cells[mode])} for mode, how in modes.items()},
        "novelty_limit": round(novelty_limit(distances), 4),
    }


def _scores(cells: list[Cell]) -> dict[str, Any]:
    mean = mean_of(cells)
    return {
        "ua": _rounded(mean.value),
        "ua_low": _rounded(mean.low),
        "ua_high": _rounded(mean.high),
        "note": mean.note,
        "ua_by_corpus": {cell.test: _rounded(cell.estimate.value) for cell in cells},
    }


def _rounded(score: float) -> float | None:
    return None if math.isnan(score) else round(float(score), 2)
