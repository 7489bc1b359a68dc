"""Which training items a share keeps."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Candidates:
    """What a selector may look at. Rows are in the order of the items' ids."""

    distances: np.ndarray
    random: np.random.Generator


# A selector gives each item a merit, and the highest are kept.
SELECTORS: dict[str, Callable[[Candidates], np.ndarray]] = {
    "prototypicality": lambda candidates: candidates.distances,
    "random": lambda candidates: candidates.random.random(len(candidates.distances)),
}


def keep_share(merits: np.ndarray, classes: np.ndarray, percent: int) -> np.ndarray:
    """The rows of the ceil(share x n) best items of each class. Ties go to the earlier row."""
    ranking = np.argsort(-merits, kind="stable")
    kept = []
    for name in np.unique(classes):
        rows = ranking[classes[ranking] == name]
        kept.append(rows[: -(-percent * len(rows) // 100)])
    return np.sort(np.concatenate(kept))
