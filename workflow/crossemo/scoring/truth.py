"""What predictions are scored against: each corpus's labels, and its audio in other corpora."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crossemo.audit.duplicates import find_matches
from crossemo.dimensions import CLASSES, EMOTION, class_column
from crossemo.storage import Columns, rows_of


@dataclass(frozen=True)
class Truth:
    labels: Columns
    usable: np.ndarray
    # Each item's number among the corpus's groups.
    groups: np.ndarray
    # By training corpus, the rows whose audio its model has heard. Under the corpus's own name:
    # the rows whose audio is also in another group, and so in their fold's training data.
    heard_by: Mapping[str, Sequence[int]]

    def classes(self, dimension: str, names: Sequence[str]) -> np.ndarray:
        """Each usable item's place among the class names, or -1."""
        return np.where(self.usable, codes(self.labels[class_column(dimension)], names), -1)

    def leaked(self, training_corpora: Sequence[str]) -> np.ndarray:
        leaked = np.zeros(len(self.groups), bool)
        leaked[[row for corpus in training_corpora for row in self.heard_by.get(corpus, ())]] = True
        return leaked


def codes(values: np.ndarray, names: Sequence[object]) -> np.ndarray:
    """Each value's place among the names, or -1."""
    places = {name: place for place, name in enumerate(names)}
    return np.array([places.get(value, -1) for value in values.tolist()], dtype=np.intp)


def usable_items(labels: Columns, audio: Columns) -> np.ndarray:
    problems = audio["problem"][rows_of(labels["item"], audio["item"])]
    return np.array([problem is None for problem in problems], bool)


def gather_truth(labels: Mapping[str, Columns], audio: Mapping[str, Columns]) -> dict[str, Truth]:
    groups = {name: np.unique(one["group"], return_inverse=True)[1] for name, one in labels.items()}
    names = list(labels)
    rows = {name: {item: row for row, item in enumerate(labels[name]["item"])} for name in names}
    heard: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in names}
    for match in find_matches([audio[name] for name in names]):
        a, b = names[match.first[0]], names[match.second[0]]
        in_a, in_b = rows[a][match.first[1]], rows[b][match.second[1]]
        if a != b or groups[a][in_a] != groups[b][in_b]:
            heard[a][b].append(in_a)
            heard[b][a].append(in_b)
    return {
        name: Truth(one, usable_items(one, audio[name]), groups[name], heard[name])
        for name, one in labels.items()
    }


def class_names(dimension: str, corpora: Sequence[Truth]) -> list[str]:
    """A dimension's classes; for emotions, the categories that all the corpora have."""
    if dimension != EMOTION:
        return list(CLASSES[dimension])
    return sorted(set.intersection(*(set(one.labels[EMOTION]) - {None} for one in corpora)))
