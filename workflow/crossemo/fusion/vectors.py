"""The Fisher vectors of several corpora under one mixture, as one file that jobs map."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from crossemo.storage import Matrix, read_matrix, write_matrix


def write_vectors(
    path: Path, corpora: Mapping[str, Mapping[str, np.ndarray]], names: list[str]
) -> None:
    # No corpus has a slash in its name.
    keys = [f"{corpus}/{item}" for corpus, items in corpora.items() for item in items]
    rows = [vector for items in corpora.values() for vector in items.values()]
    write_matrix(path, Matrix(keys, names, np.array(rows, np.float32).reshape(-1, len(names))))


def read_vectors(path: Path, corpus: str) -> Matrix:
    """One corpus's rows, not copied."""
    matrix, prefix = read_matrix(path), f"{corpus}/"
    rows = [row for row, key in enumerate(matrix.items) if key.startswith(prefix)]
    own = slice(rows[0], rows[-1] + 1)
    items = [key.removeprefix(prefix) for key in matrix.items[own]]
    return Matrix(items, matrix.names, matrix.values[own])
