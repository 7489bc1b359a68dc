"""What a learner is given. Nothing in it comes from a test side."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from crossemo.tasks import CLASSIFICATION, Task

INNER_FOLDS = 5
NEVER_HELD_OUT = -1
BY_ROW = ("features", "targets", "corpora", "groups")


class Trial(NamedTuple):
    """Examples for choosing a setting: each fold is predicted from all the other rows."""

    examples: "Examples"
    folds: np.ndarray
    # Completes "chosen ...".
    how: str


@dataclass(frozen=True)
class Examples:
    """Normalised rows, corpus by corpus. A learner may overwrite the features.

    Targets are ratings, or classes as 0, 1, 2 and so on, each of which occurs.
    """

    features: np.ndarray
    targets: np.ndarray
    corpora: np.ndarray
    groups: np.ndarray
    task: Task
    seed: int
    # Whether the corpora still differ in their means, as they do without any test audio.
    offsets_remain: bool = False
    # The last corpus's number, where it is a few labelled clips of the test corpus itself.
    lent: int | None = None
    # The protocol's own part for tuning. It is not trained on.
    dev: "Examples | None" = None

    @property
    def has_classes(self) -> bool:
        return self.task is CLASSIFICATION

    def trial(self, most_items: int | None = None) -> Trial | None:
        """The dev part, else each training corpus, else each fifth of the speakers, is held out."""
        own = self._sample(most_items)
        if self.dev:
            dev = self.dev._sample(most_items)
            both: dict[str, Any] = {
                name: np.concatenate([getattr(one, name) for one in (own, dev)]) for name in BY_ROW
            }
            folds = np.repeat([NEVER_HELD_OUT, 0], [len(own.targets), len(dev.targets)])
            return Trial(replace(own, **both), folds, "on the dev part")
        if np.ptp(own.corpora):
            return Trial(own, own.corpora, "by leaving out one training corpus at a time")
        folds = np.unique(own.groups, return_inverse=True)[1] % INNER_FOLDS
        how = "by cross-validation over the training speakers"
        return Trial(own, folds, how) if np.ptp(folds) else None

    def _sample(self, most_items: int | None) -> Self:
        """Equally many rows of each corpus."""
        if most_items is None:
            return self
        corpora, random = np.unique(self.corpora), np.random.default_rng(self.seed)
        each = most_items // len(corpora)
        rows = np.concatenate(
            [random.permutation(np.flatnonzero(self.corpora == one))[:each] for one in corpora]
        )
        return replace(self, **{name: getattr(self, name)[rows] for name in BY_ROW})
