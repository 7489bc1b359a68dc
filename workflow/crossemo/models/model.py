"""The protocol that every model meets, ours and a user's alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import safetensors.numpy

from crossemo.core.plugins import Method
from crossemo.core.settings import Settings
from crossemo.core.wording import unknown
from crossemo.errors import InputError
from crossemo.models.dataset import VIEWS, Dataset

ARRAYS = "arrays.safetensors"
PROTOCOL = ("fit", "predict", "save", "load")


class Cost(NamedTuple):
    """What one fit needs beside its dataset, on a fast core."""

    megabytes: float
    seconds: float


class Model:
    """Any class with a `name` and the four methods is a model. This one holds the defaults."""

    name: ClassVar[str]
    # For the Methods text. Its settings fill its fields, as in "C = {c}".
    sentence: ClassVar[str] = "A model of the authors' own was fitted."
    citation: ClassVar[str] = ""
    tasks: ClassVar[tuple[str, ...]] = Method.tasks
    # What the config gives under its name. An instance of this class is given to the constructor.
    Settings: ClassVar[type[Settings] | None] = None
    # What it reads of a dataset beside the vectors: `frames`, `audio` or `text`.
    views: ClassVar[tuple[str, ...]] = ("vectors",)
    # With this, `fit` also gets the unlabelled test set, and an answer may depend on the batch.
    uses_test_audio: ClassVar[bool] = False
    uses_speakers: ClassVar[bool] = False
    # Whether one fit learns all dimensions. Their outputs then stand side by side.
    multi_target: ClassVar[bool] = False
    takes_soft_labels: ClassVar[bool] = False
    # Whether each corpus weighs alike in its fit, so that a few-shot support set must weigh less.
    balances_corpora: ClassVar[bool] = False
    libraries: ClassVar[tuple[str, ...]] = Method.libraries
    # Whether it runs the dataset's `encoder`. Its fits then get a GPU where there is one.
    runs_encoder: ClassVar[bool] = False
    # Whether `chosen` has a `curve`, with a row of losses for each epoch, and the `epoch` kept.
    has_epochs: ClassVar[bool] = False

    # What it chose in validation. `inverse_temperature` turns its outputs into logits, and
    # `calibration` those into true log odds. `variety` is that of its held-out outputs, and
    # `priors` are those of its classes in training.
    chosen: Mapping[str, Any] = {}
    # Further sentences for the Methods text, one a line, on what depended on the data.
    remark: str = ""

    def __init__(self, settings: Any = None) -> None:
        self.settings = settings

    def fit(self, train: Dataset) -> None:
        raise NotImplementedError

    def predict(self, items: Dataset) -> np.ndarray:
        """A row for each item, with a logit for each class or one rating."""
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        """Into an empty folder, without pickle. By default, the attributes that are arrays."""
        arrays = {
            name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        write_arrays(folder / ARRAYS, {name: array.copy() for name, array in arrays.items()})

    def load(self, folder: Path) -> None:
        vars(self).update(safetensors.numpy.load_file(folder / ARRAYS))

    @classmethod
    def cost(cls, items: float, width: int, settings: Any) -> Cost:
        """For the requests to a cluster."""
        return Cost(300 + 16e-6 * items * width, 30 + 1e-7 * items * width)

    @classmethod
    def frames_cost(cls, settings: Any, feature_set: Any, seconds: float, fits: bool) -> Cost:
        """What the frames of so much audio add, in a fit or in predicting. It may refuse them."""
        return Cost(0, 0)

    @classmethod
    def views_used(cls, settings: Any, views: tuple[str, ...]) -> tuple[str, ...]:
        """Those of its `views` that it reads under these settings."""
        return views

    @classmethod
    def check(cls, settings: Any, task: str) -> str | None:
        """Before any job: refuse what cannot work, and name what else decides a fit."""
        return None

    @classmethod
    def frame_layers(cls, settings: Any, tapped: list[int]) -> list[int]:
        """The encoder's layers in its `frames`, given those that the feature set taps."""
        return tapped


class Linear(Model):
    """A row of weights and a bias for each output."""

    weights: np.ndarray
    bias: np.ndarray

    def predict(self, items: Dataset) -> np.ndarray:
        return np.asarray(items.vectors @ self.weights.T.astype(np.float32) + self.bias)


@dataclass(frozen=True, kw_only=True, eq=False)
class Learner(Method):
    """A model's class among the methods that a config can name."""

    model: type

    @classmethod
    def of(cls, model: type) -> Self:
        names = ("name", "sentence", "citation", "tasks", "uses_test_audio", "libraries")
        learner = cls(
            model=model,
            settings=declared(model, "Settings"),
            **{name: declared(model, name) for name in names},
        )
        if strange := set(learner.views) - set(VIEWS):
            raise InputError(f"the model {learner.name!r}: {unknown('view', min(strange), VIEWS)}")
        return learner

    def __getattr__(self, name: str) -> Any:
        return declared(self.model, name)

    def new(self, settings: Settings | None) -> Any:
        return self.model(settings) if self.settings else self.model()


def write_arrays(file: Path, arrays: dict[str, np.ndarray]) -> None:
    # `save_file` would make a file that only its owner can read.
    file.write_bytes(safetensors.numpy.save(arrays))


def is_model(candidate: object) -> bool:
    has_methods = all(hasattr(candidate, method) for method in PROTOCOL)
    return isinstance(candidate, type) and has_methods and "name" in vars(candidate)


def declared(model: Any, name: str) -> Any:
    """A model's attribute, or its default."""
    return getattr(model if hasattr(model, name) else Model, name)
