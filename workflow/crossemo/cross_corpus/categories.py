"""Splits classes into their emotion categories: anger and fear are one class, but sound unlike."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from crossemo.methods.records import Step

CATEGORIES = Step("Each emotion category within a class was learnt by itself.")
# Rarer categories stay together with the class's items that have none.
LEAST_ITEMS = 20


def by_category(
    targets: Sequence[np.ndarray], emotions: Sequence[np.ndarray], kept: Sequence[np.ndarray]
) -> tuple[list[np.ndarray], list[str]]:
    """Each corpus's finer targets, and each one's category. Only kept rows decide those."""
    pairs = [
        [(target, name or "") for target, name in zip(own.tolist(), names, strict=True)]
        for own, names in zip(targets, emotions, strict=True)
    ]
    counts = Counter(own[row] for own, rows in zip(pairs, kept, strict=True) for row in rows)
    merged = {pair: pair if n >= LEAST_ITEMS else (pair[0], "") for pair, n in counts.items()}
    places = {pair: place for place, pair in enumerate(sorted(set(merged.values())))}
    finer = [
        np.array([places.get(pair, places.get((pair[0], ""), np.nan)) for pair in own], float)
        for own in pairs
    ]
    return finer, [name for _, name in places]
