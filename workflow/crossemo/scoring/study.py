"""Scores every prediction file, and makes the cross-corpus study's tables."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from crossemo.dimensions import EMOTION
from crossemo.scoring import prototypicality, scores
from crossemo.scoring.cells import Cell, Pair, score_pair
from crossemo.scoring.comparisons import comparisons_table
from crossemo.scoring.paper import published_training_table
from crossemo.scoring.prototypicality import Ranking, Rankings
from crossemo.scoring.rows import Table
from crossemo.scoring.systems import training_corpora
from crossemo.scoring.truth import Truth, class_names
from crossemo.storage import read_columns, read_settings

PREDICTED = ("item", "dimension", "percent", "label")


def read_cells(
    spec: Mapping[str, Any], files: Sequence[Path], truths: Mapping[str, Truth]
) -> Iterator[Cell]:
    """Files are named {experiment}/{train}/{test}.parquet. One is in memory at a time."""
    classes = {
        name: {
            dimension: class_names(dimension, [truths[corpus] for corpus in experiment["corpora"]])
            for dimension in experiment["dimensions"]
        }
        for name, experiment in spec["experiments"].items()
    }
    for file in files:
        name, train, test = file.parent.parent.name, file.parent.name, file.stem
        experiment = spec["experiments"][name]
        heard = training_corpora(train, test, experiment["corpora"])
        synthetic = not set(spec["synthetic"]).isdisjoint([test, *heard])
        pair = Pair(name, train, test, synthetic, experiment["test_audio_used"])
        known = classes[name]
        if EMOTION in known and (categories := read_settings(file).get("emotions")):
            known = known | {EMOTION: categories}
        yield from score_pair(pair, read_columns(file, PREDICTED), truths[test], heard, known)


def read_rankings(spec: Mapping[str, Any], files: Sequence[Path]) -> Rankings:
    """Files are named {experiment}/{corpus}.parquet."""
    return {
        (file.parent.name, file.stem): Ranking(
            read_columns(file), read_settings(file), file.stem in spec["synthetic"]
        )
        for file in files
    }


def study_tables(
    spec: Mapping[str, Any], cells: Sequence[Cell], rankings: Rankings, truths: Mapping[str, Truth]
) -> dict[str, Table]:
    corpora, features = (
        {name: experiment[key] for name, experiment in spec["experiments"].items()}
        for key in ("corpora", "features")
    )
    training = scores.training_corpora_table(cells)
    points = prototypicality.prototypicality_table(cells, rankings)
    return {
        "pairs": scores.pairs_table(cells),
        "training_corpora": training,
        "test_corpora": scores.test_corpora_table(cells),
        "experiments": scores.experiments_table(cells, features),
        "comparisons": comparisons_table(cells),
        "by_sex": scores.by_sex_table(cells),
        "confusions": scores.confusions_table(cells),
        "prototypicality": points,
        "correlations": prototypicality.correlations_table(points, spec["seed"]),
        "prototypical_items": prototypicality.prototypical_items_table(rankings, truths),
        "published_training_corpora": published_training_table(training.rows, corpora),
    }
