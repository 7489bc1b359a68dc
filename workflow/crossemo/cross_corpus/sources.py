"""A training corpus: its features, the labels that training may see, and its items' merits."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.prototypicality import distance_from_other_classes
from crossemo.dimensions import class_column
from crossemo.storage import Columns, read_columns, read_matrix, rows_of


@dataclass(frozen=True)
class Source:
    matrix: Path
    # In the matrix's row order.
    labels: Columns
    # The rows to learn from. Cross-validation withholds the others.
    open_rows: np.ndarray
    ranking: Path | None = None

    @property
    def name(self) -> str:
        return self.matrix.stem

    @property
    def values(self) -> np.ndarray:
        """Mapped anew each time, so that a pool holds one corpus's file in memory at once."""
        return read_matrix(self.matrix).values

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.values)

    @cached_property
    def open_moments(self) -> Moments:
        return self.moments if self.open_rows.all() else Moments.of(self.values[self.open_rows])

    def codes(self, dimension: str, classes: list[str]) -> np.ndarray:
        """Each row's place among the classes, or -1 where it has none or is withheld."""
        codes = np.full(len(self.open_rows), -1)
        for place, name in enumerate(classes):
            codes[self.open_rows & (self.labels[class_column(dimension)] == name)] = place
        return codes

    def prototypicality(self, dimension: str, rows: np.ndarray, codes: np.ndarray) -> np.ndarray:
        if self.ranking:
            ranked = read_columns(self.ranking)
            if (own := ranked["dimension"] == dimension).any():
                places = rows_of(self.labels["item"][rows], ranked["item"][own])
                return np.asarray(ranked["distance"][own][places])
        return distance_from_other_classes(self.open_moments.normalise(self.values[rows]), codes)


def read_sources(matrices: list[Path], labels: list[Path], rankings: list[Path]) -> list[Source]:
    """The files of each corpus are matched by its name."""
    labelled, ranked = ({path.stem: path for path in paths} for paths in (labels, rankings))
    sources = []
    for matrix in sorted(matrices, key=lambda path: path.stem):
        columns = read_columns(labelled[matrix.stem])
        rows = rows_of(read_matrix(matrix).items, columns["item"])
        aligned = {name: column[rows] for name, column in columns.items()}
        sources.append(Source(matrix, aligned, np.ones(len(rows), bool), ranked.get(matrix.stem)))
    return sources


def read_emotions(path: Path | None) -> list[str]:
    """The categories that an experiment's corpora share; none unless it recognises emotions."""
    return list(json.loads(path.read_bytes())["emotions"]) if path else []
