"""Which training items a share keeps."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from crossemo.cross_corpus.normalisation import Moments

NEIGHBOURS = 10
# Closeness looks at no more of the target, so that its cost is linear in the training items.
MOST_TARGET_ITEMS = 2000
BLOCK_ROWS = 1024


@dataclass(frozen=True)
class Candidates:
    """What a selector may ask about each item. Rows are in the order of the items' ids."""

    prototypicality: Callable[[], np.ndarray]
    features: Callable[[], np.ndarray]
    target: np.ndarray | None
    random: np.random.Generator


def closeness(features: np.ndarray, target: np.ndarray | None) -> np.ndarray:
    """Each item's mean cosine with its nearest items of the unlabelled target."""
    assert target is not None
    directions, merits = _directions(target), []
    for start in range(0, len(features), BLOCK_ROWS):
        cosines = _directions(features[start : start + BLOCK_ROWS]) @ directions.T
        merits.append(np.sort(cosines, axis=1)[:, -NEIGHBOURS:].mean(axis=1))
    return np.concatenate(merits)


# A selector gives each item a merit, and the highest are kept.
SELECTORS: dict[str, Callable[[Candidates, int], np.ndarray]] = {
    "prototypicality": lambda candidates, _: candidates.prototypicality(),
    "random": lambda candidates, count: candidates.random.random(count),
    "closeness": lambda candidates, _: closeness(candidates.features(), candidates.target),
}


def keep_share(merits: np.ndarray, classes: np.ndarray, percent: int) -> np.ndarray:
    """The rows of the ceil(share x n) best items of each class. Ties go to the earlier row."""
    ranking = np.argsort(-merits, kind="stable")
    kept = []
    for name in np.unique(classes):
        rows = ranking[classes[ranking] == name]
        kept.append(rows[: -(-percent * len(rows) // 100)])
    return np.sort(np.concatenate(kept))


def target_sample(values: np.ndarray, corpus: Moments) -> np.ndarray:
    """Evenly spaced rows of a target, normalised by its corpus."""
    return corpus.normalise(values[:: math.ceil(len(values) / MOST_TARGET_ITEMS)])


def _directions(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))
