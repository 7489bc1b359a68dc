"""What a model is given: some items in several views, and their labels if it may see them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from crossemo.errors import InputError

VIEWS = ("vectors", "frames", "audio", "text")
VALIDATION_FOLDS = 5
NEVER_HELD_OUT = -1

Rows = np.ndarray | slice


class Lazy(Sequence):
    """A view whose entries are read when they are asked for, and not kept."""

    def __init__(self, readers: Iterable[Callable[[], Any]]) -> None:
        self.readers = np.fromiter(readers, object)

    def __len__(self) -> int:
        return len(self.readers)

    def __getitem__(self, row: Any) -> Any:
        return (
            self.readers[row]()
            if np.ndim(row) == 0 and not isinstance(row, slice)
            else Lazy(self.readers[row])
        )


class Labels(NamedTuple):
    """One target's labels. An item that lacks its label has NaN in both arrays."""

    # Ratings from 1 to 5, or classes as 0, 1, 2 and so on, each of which occurs in training.
    values: np.ndarray
    # What a perfect model would give: a column of ratings, or each class's probability. That is 0
    # or 1, unless the experiment has `soft_labels`.
    ideal: np.ndarray

    @property
    def has_classes(self) -> bool:
        return self.ideal.shape[1] > 1


class Validation(NamedTuple):
    """For choosing a setting: each fold of `data` is predicted from all its other rows."""

    data: "Dataset"
    folds: np.ndarray
    # Completes "chosen ...".
    how: str


@dataclass(frozen=True)
class Dataset:
    """Rows go corpus by corpus, in an order that their audio decides. No item's name is in it."""

    # Pooled features, normalised. A model may overwrite those that it is fitted on.
    vectors: np.ndarray
    # Each item's corpus, as 0, 1, 2 and so on.
    corpora: np.ndarray
    # Ids within the corpus. A group is a speaker, or those who were recorded together. Both are
    # None in a test set, unless the model declares `uses_speakers`.
    speakers: np.ndarray | None
    groups: np.ndarray | None
    weights: np.ndarray
    # Whether an item's corpus keeps an offset from the test audio, as it does where no test audio
    # normalises the features.
    keeps_offset: np.ndarray
    # One for each dimension that the model learns. None are in a test set.
    targets: tuple[Labels, ...] = ()
    views: Mapping[str, Lazy] = field(default_factory=dict)
    # The settings of the feature set behind the frames, for a model that runs it further.
    encoder: Mapping[str, Any] = field(default_factory=dict)
    # The protocol's own part for validation. It is not to be trained on.
    dev: "Dataset | None" = None
    seed: int = 0
    # A folder that outlives a killed job, for a model that can resume.
    checkpoints: Path | None = None

    @classmethod
    def of(cls, vectors: np.ndarray, **fields: Any) -> Self:
        """Items of one corpus that weigh alike, unless the fields say otherwise."""
        count = len(vectors)
        usual = {"corpora": np.zeros(count, int), "speakers": None, "groups": None}
        usual |= {"weights": np.ones(count), "keeps_offset": np.zeros(count, bool)}
        return cls(vectors, **usual | fields)  # type: ignore[arg-type]

    def __len__(self) -> int:
        return len(self.vectors)

    @property
    def labels(self) -> np.ndarray:
        """Of a model that learns one dimension."""
        [target] = self.targets
        return target.values.astype(int) if target.has_classes else target.values

    @property
    def has_classes(self) -> bool:
        return self.targets[0].has_classes

    @property
    def frames(self) -> Lazy:
        """For each item, an array of frames by layers by values."""
        return self._view("frames")

    @property
    def audio(self) -> Lazy:
        """For each item, its samples at 16 kHz from -1 to 1."""
        return self._view("audio")

    @property
    def text(self) -> Lazy:
        """For each item, its transcript."""
        return self._view("text")

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def take(self, rows: Rows) -> Self:
        return self._combined([self], lambda columns: columns[0][rows])

    def joined(self, other: Self) -> Self:
        return self._combined([self, other], np.concatenate)

    def validation(
        self, most_items: int | None = None, always_trained: Sequence[int] = ()
    ) -> Validation | None:
        """Holds out the dev part, else each training corpus, else each fifth of the speakers."""
        data = self._sample(most_items)
        if self.dev:
            dev = self.dev._sample(most_items)
            folds = np.repeat([NEVER_HELD_OUT, 0], [len(data), len(dev)])
            return Validation(data.joined(dev), folds, "on the dev part")
        held, folds = ~np.isin(data.corpora, always_trained), np.full(len(data), NEVER_HELD_OUT)
        if np.ptp(data.corpora[held]):
            folds[held] = data.corpora[held]
            return Validation(data, folds, "by leave-one-corpus-out cross-validation")
        groups = np.asarray(data.groups)[held]
        folds[held] = np.unique(groups, return_inverse=True)[1] % VALIDATION_FOLDS
        how = "by cross-validation over the training speakers"
        return Validation(data, folds, how) if np.ptp(folds[held]) else None

    def _view(self, name: str) -> Lazy:
        if name not in self.views:
            raise InputError(f"the model reads `{name}`, so it must list {name!r} in its `views`")
        return self.views[name]

    def _sample(self, most_items: int | None) -> Self:
        """Equally many rows of each corpus."""
        if most_items is None:
            return self
        corpora, random = np.unique(self.corpora), np.random.default_rng(self.seed)
        each = most_items // len(corpora)
        drawn = [random.permutation(np.flatnonzero(self.corpora == c))[:each] for c in corpora]
        return self.take(np.concatenate(drawn))

    def _combined(self, parts: list[Self], combine: Callable[[list[np.ndarray]], Any]) -> Self:
        """With `combine` applied to everything that has a row for each item."""
        names = ("vectors", "corpora", "speakers", "groups", "weights", "keeps_offset")
        known = [name for name in names if getattr(self, name) is not None]
        return replace(
            self,
            **{name: combine([getattr(part, name) for part in parts]) for name in known},
            targets=tuple(
                Labels(*map(combine, map(list, zip(*labels, strict=True))))
                for labels in zip(*(part.targets for part in parts), strict=True)
            ),
            views={n: Lazy(combine([part.views[n].readers for part in parts])) for n in self.views},
        )
