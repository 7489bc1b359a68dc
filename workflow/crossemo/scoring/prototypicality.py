"""The tables of prototypicality: of corpora, its correlation with UA, and of items."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossemo.export import Row, data_kind
from crossemo.scoring.cells import Cell, at_largest_share, mean_of, split
from crossemo.scoring.rows import TAIL, UA, Table, score_row
from crossemo.scoring.systems import SINGLE
from crossemo.scoring.truth import Truth
from crossemo.seeds import generator
from crossemo.statistics.correlation import MOST_ENUMERATED, permutation_p, spearman
from crossemo.statistics.intervals import holm
from crossemo.storage import Columns, rows_of

FEWEST_CORRELATED = 3
ITEMS_PER_END = 3


@dataclass(frozen=True)
class Ranking:
    """A corpus's items with their distances, and per dimension its counts and centre distances."""

    items: Columns
    summary: Mapping[str, Any]
    synthetic: bool


# By experiment and corpus.
Rankings = Mapping[tuple[str, str], Ranking]


def prototypicality_table(cells: Sequence[Cell], rankings: Rankings) -> Table:
    """The points of the paper's Figure 1."""
    rows = []
    for study in split((cell for cell in cells if cell.training == SINGLE), "experiment").values():
        parts = split(at_largest_share(study), "experiment", "dimension", "train")
        for (experiment, dimension, corpus), part in parts.items():
            ranking = rankings.get((experiment, corpus))
            if (
                ranking
                and dimension in ranking.summary
                and "distance" in ranking.summary[dimension]
            ):
                rows.append(
                    ranking.summary[dimension] | score_row(part, mean_of(part)) | {"corpus": corpus}
                )
    counts = ("negative", "positive", "distance", "noise_distance")
    return Table(("experiment", "dimension", "corpus", *counts, "percent", *UA, *TAIL), rows)


def correlations_table(points: Table, seed: int) -> Table:
    """Spearman's rho of distance and mean UA. An experiment's dimensions are one family."""
    studies: dict[str, dict[str, list[Row]]] = {}
    for row in points.rows:
        if not math.isnan(row["ua"]):
            studies.setdefault(row["experiment"], {}).setdefault(row["dimension"], []).append(row)
    rows = []
    for study in studies.values():
        family = [_correlation(part, seed) for part in study.values()]
        corrected = holm(row["p"] for row in family)
        rows += [row | {"p_corrected": p} for row, p in zip(family, corrected, strict=True)]
    return Table(
        ("experiment", "dimension", "corpora", "spearman", "p", "p_corrected", *TAIL), rows
    )


def prototypical_items_table(rankings: Rankings, truths: Mapping[str, Truth]) -> Table:
    """Per class, the items farthest from and nearest to the opposite class's centre."""
    rows = []
    for (experiment, corpus), ranking in sorted(rankings.items()):
        items, labels = ranking.items, truths[corpus].labels
        speakers = labels["speaker"][rows_of(items["item"], labels["item"])]
        for dimension, label in sorted(set(zip(items["dimension"], items["label"], strict=True))):
            of_class = np.flatnonzero((items["dimension"] == dimension) & (items["label"] == label))
            order = of_class[np.argsort(-items["distance"][of_class], kind="stable")]
            for rank, row in enumerate(order):
                if min(rank, len(order) - 1 - rank) < ITEMS_PER_END:
                    rows.append(
                        {name: column[row] for name, column in items.items()}
                        | {"experiment": experiment, "corpus": corpus, "speaker": speakers[row]}
                        | {"end": "most" if 2 * rank < len(order) else "least", "rank": rank + 1}
                        | {"data": data_kind(ranking.synthetic)}
                    )
    place = ("experiment", "corpus", "dimension", "label", "end", "rank")
    return Table((*place, "item", "speaker", "distance", "data"), rows)


def _correlation(points: Sequence[Row], seed: int) -> Row:
    synthetic = any(point["data"] == data_kind(True) for point in points)
    row = points[0] | {"corpora": len(points), "data": data_kind(synthetic)}
    if len(points) < FEWEST_CORRELATED:
        note = f"no correlation: it takes {FEWEST_CORRELATED} corpora"
        return row | {"spearman": math.nan, "p": math.nan, "note": note}
    # Rounded, so that equal means tie whatever the order of their sums.
    distances, scores = np.round([(point["distance"], point["ua"]) for point in points], 9).T
    rho, p = spearman(distances, scores), permutation_p(distances, scores, generator(seed, "rho"))
    note = f"{'exact' if len(points) <= MOST_ENUMERATED else 'sampled'} permutation test"
    if math.isnan(rho):
        note = "no correlation: the distances or the scores are all the same"
    return row | {"spearman": rho, "p": p, "note": note}
