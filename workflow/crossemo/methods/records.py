"""The kinds of method, and what each is given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from crossemo.methods.examples import Examples
from crossemo.recogniser.predictors import Predictor
from crossemo.settings import Settings
from crossemo.statistics.moments import BLOCK_ROWS, Moments
from crossemo.tasks import TASKS


class Step(NamedTuple):
    """Something that ran. The Methods text and the model's card are made of these."""

    sentence: str
    citation: str = ""
    uses_test_audio: bool = False


@dataclass(frozen=True, kw_only=True, eq=False)
class Method:
    name: str
    # For the Methods text. Its settings fill its fields, as in "C = {c}".
    sentence: str
    citation: str = ""
    tasks: tuple[str, ...] = tuple(TASKS)
    # What the config gives under the method's name, as in `svm: {c: 0.1}`.
    settings: type[Settings] | None = None
    uses_test_audio: bool = False

    def step(self, settings: Settings | None, **more: str) -> Step:
        fields = {name: _spelled(value) for name, value in settings or ()}
        return Step(self.sentence.format(**fields, **more), self.citation, self.uses_test_audio)


def _spelled(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_spelled, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


class Cost(NamedTuple):
    """What one fit needs beside its examples, on a fast core."""

    megabytes: float
    seconds: float


class Fitted(NamedTuple):
    predictor: Predictor
    # What the learner chose by `Examples.trial`. `sharpness` turns its outputs into logits, and
    # `calibration` those into true log odds. `variety` is that of its held-out outputs, and
    # `shares` are the weights of its classes in training.
    chosen: Mapping[str, Any] = {}
    # A further sentence for the Methods text, on what depended on the data.
    remark: str = ""


@dataclass(frozen=True, kw_only=True, eq=False)
class Learner(Method):
    """`fit` takes the examples and the method's settings."""

    fit: Callable[[Examples, Any], Fitted]
    # From the number of items and of features.
    cost: Callable[[float, int], Cost] = lambda items, width: Cost(
        16e-6 * items * width, 1 + 1e-7 * items * width
    )
    # Called by the planner with the settings and the task's name. It refuses what cannot work,
    # and names what else decides the fit, such as a library's version.
    check: Callable[[Any, str], str | None] = lambda settings, task: None


@dataclass(frozen=True)
class Candidates:
    """The labelled training items of one corpus, in an order that depends on their audio alone."""

    # Normalised by their own corpus. Made on call, since it copies the corpus.
    features: Callable[[], np.ndarray]
    # Each item's class, or the half of the ratings that it is in.
    strata: np.ndarray
    # The columns of the corpus that the selector asked for, as text.
    columns: Mapping[str, np.ndarray]
    # A normalised sample of the test audio, for a selector that declares its use.
    target: np.ndarray | None
    random: np.random.Generator


@dataclass(frozen=True, kw_only=True, eq=False)
class Selector(Method):
    """`merits` takes the candidates and the method's settings. The highest are kept."""

    merits: Callable[[Candidates, Any], np.ndarray]
    # Completes "keeping ... 50 %".
    keeps: str
    columns: Callable[[Any], Sequence[str]] = lambda settings: ()


@dataclass(frozen=True)
class Recordings:
    """The raw features of one corpus or batch, and who speaks in each row."""

    values: np.ndarray
    speakers: np.ndarray

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(self.values)

    @cached_property
    def by_speaker(self) -> list[tuple[np.ndarray, Moments]]:
        """Each speaker's rows and moments."""
        codes, sizes = np.unique(self.speakers, return_inverse=True, return_counts=True)[1:]
        parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1])
        return [(rows, Moments.of(self.values[rows])) for rows in parts]

    def normalised(
        self, parts: "Parts", kept: np.ndarray | None = None, out: np.ndarray | None = None
    ) -> np.ndarray:
        """The kept rows as z-scores, without a second copy of the corpus."""
        everything = np.arange(len(self.values))
        kept = everything if kept is None else kept
        out = np.empty((len(kept), self.values.shape[1]), np.float32) if out is None else out
        places = np.full(len(self.values), -1)
        places[kept] = np.arange(len(kept))
        for rows, moments in parts:
            wanted = everything[rows][places[rows] >= 0]
            for start in range(0, len(wanted), BLOCK_ROWS):
                block = wanted[start : start + BLOCK_ROWS]
                out[places[block]] = moments.normalise(self.values[block])
        return out


class Evidence(NamedTuple):
    """What some rows express: their targets in training, and the model's outputs in a test."""

    outputs: np.ndarray
    speakers: np.ndarray


# Rows, with the moments that normalise them.
Parts = Sequence[tuple[np.ndarray | slice, Moments]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Normalisation(Method):
    """`parts` takes recordings, the moments of all training data, and a call for the evidence."""

    parts: Callable[[Recordings, Moments, Callable[[], Evidence]], Parts]
    uses_speakers: bool = False
    # Otherwise a corpus without speaker ids is normalised as a whole.
    needs_speakers: bool = False
    # Called before training with a corpus's name, a dimension, its speakers and their strata.
    check: Callable[[str, str, np.ndarray, np.ndarray], None] = lambda *corpus: None


class Unlabelled(NamedTuple):
    """A batch as a model sees it: normalised features, its outputs, and who speaks if known."""

    features: np.ndarray
    outputs: np.ndarray
    speakers: np.ndarray | None
    # As in `Fitted`.
    chosen: Mapping[str, Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Adaptation(Method):
    """`adapt` gives a batch's new outputs."""

    adapt: Callable[[Unlabelled], np.ndarray]
    uses_speakers: bool = False
    seconds_per_item: float = 0
