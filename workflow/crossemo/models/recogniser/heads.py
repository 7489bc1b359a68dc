"""A model fitted for one dimension, and its files. Nothing in them is pickled."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors

from crossemo.core.plugins import USERS_FOLDER, Step
from crossemo.errors import InputError
from crossemo.evaluation.statistics.moments import Moments
from crossemo.evaluation.tasks import Target, task_of
from crossemo.evaluation.tasks.task import Answers
from crossemo.models.calibration import calibrated
from crossemo.models.dataset import Dataset
from crossemo.models.learners.estimator import Estimator
from crossemo.models.model import Linear, declared, write_arrays
from crossemo.models.registry import LEARNERS

MOMENTS = "moments.safetensors"


@dataclass(frozen=True, eq=False)
class Fitted:
    """A fitted model, and what it takes to give it an item. Several heads may share it."""

    model: Any
    # The learner's name and settings.
    learner: str
    settings: Mapping[str, Any] | None
    # Of the raw training features, for a clip that comes without a corpus to normalise it by.
    moments: Moments
    # How many features each set has, where several are joined.
    set_widths: Sequence[int] = ()

    @property
    def is_linear(self) -> bool:
        return type(self.model).predict is Linear.predict

    def outputs(self, items: Dataset) -> np.ndarray:
        """For normalised vectors."""
        # The vectors serve other models too, which must not see what this one does to them.
        items = items if self.is_linear else items.replace(vectors=items.vectors.copy())
        outputs = np.asarray(self.model.predict(balanced(items, self.set_widths)))
        if len(outputs) != len(items) or not np.isfinite(outputs).all():
            raise InputError(
                f"the model {self.learner!r} must give finite outputs, in a row for each of"
                f" {len(items):,} items. Its `predict` gave an array of shape {outputs.shape}"
                + " that is not finite"
                * (len(outputs) == len(items))
            )
        return outputs.reshape(len(items), -1)


@dataclass(frozen=True)
class Head:
    """Some of a model's outputs, as one dimension. Several, such as quadrants, may be one class."""

    target: Target
    # Each output's place among the target's classes. Empty for ratings.
    class_of_output: list[int]
    fitted: Fitted
    # What the learner chose inside the training data.
    chosen: Mapping[str, Any]
    steps: tuple[Step, ...] = ()
    # Where its outputs begin among those of a model of several dimensions.
    first_output: int = 0

    @property
    def moments(self) -> Moments:
        return self.fitted.moments

    def select_outputs(self, outputs: np.ndarray) -> np.ndarray:
        stop = self.first_output + max(1, len(self.class_of_output))
        if outputs.shape[1] < stop or (
            outputs.shape[1] > stop and not declared(self.fitted.model, "multi_target")
        ):
            raise InputError(
                f"the model {self.fitted.learner!r} gave {outputs.shape[1]} outputs for an item,"
                f" and {self.target.dimension} needs {stop}: one for each class that it was fitted"
                " on, or one rating"
            )
        return outputs[:, self.first_output : stop]

    def outputs(self, items: Dataset, moments: Moments | None = None) -> np.ndarray:
        """For raw vectors, normalised by the training data's moments or by these."""
        vectors = (moments or self.moments).normalise(items.vectors)
        return self.select_outputs(self.fitted.outputs(items.replace(vectors=vectors)))

    def answers(self, outputs: np.ndarray) -> Answers:
        found = task_of(self.target).answers(self.target, self.logits(outputs))
        return calibrated(self.target, found, self.chosen.get("calibration", 1))

    def logits(self, outputs: np.ndarray) -> np.ndarray:
        """The rating, or a column per class: the log of the mean exponential of its outputs."""
        if not self.target.classes:
            return outputs
        owners, logits = (
            np.array(self.class_of_output),
            outputs * self.chosen.get("inverse_temperature", 1),
        )
        return np.stack(
            [
                np.logaddexp.reduce(logits[:, owners == place], axis=1)
                - np.log(np.sum(owners == place))
                for place in range(len(self.target.classes))
            ],
            axis=1,
        )


def balanced(items: Dataset, set_widths: Sequence[int]) -> Dataset:
    """Joined feature sets weigh alike, however many features each has."""
    if not set_widths:
        return items
    scales = np.sqrt(sum(set_widths) / len(set_widths) / np.array(set_widths), dtype=np.float32)
    dev = items.dev and balanced(items.dev, set_widths)
    return items.replace(vectors=items.vectors * np.repeat(scales, set_widths), dev=dev)


def write_heads(folder: Path, heads: Sequence[Head], dtype: type = float) -> list[dict[str, Any]]:
    """Each model goes into a folder of its own. Returns each head's other facts, for JSON."""
    numbers = {fitted: str(n) for n, fitted in enumerate(dict.fromkeys(h.fitted for h in heads))}
    for fitted, number in numbers.items():
        (folder / number).mkdir(parents=True)
        fitted.model.save(folder / number)
    moments: dict[str, np.ndarray] = {
        n: np.array([f.moments.mean, f.moments.deviation], dtype) for f, n in numbers.items()
    }
    write_arrays(folder / MOMENTS, moments)
    return [
        head.target._asdict()
        | {
            key: getattr(head, key)
            for key in ("class_of_output", "first_output", "chosen", "steps")
        }
        | {key: getattr(head.fitted, key) for key in ("learner", "settings", "set_widths")}
        | {"model": numbers[head.fitted]}
        for head in heads
    ]


def read_fitted(folder: Path, facts: Mapping[str, Any], trust: Collection[str] | None) -> Fitted:
    """`trust` names further packages that an estimator may come from. None trusts all."""
    if not (learner := LEARNERS.get(facts["learner"])):
        raise InputError(
            f"the model in {folder} is a {facts['learner']!r}, which is none of crossemo's. Set"
            f" {USERS_FOLDER} to the folder of its code, if you trust that"
        )
    model = learner.new(learner.settings(**facts["settings"]) if learner.settings else None)
    if isinstance(model, Estimator):
        model.trust = trust
    model.load(folder / Path(facts["model"]).name)
    with safetensors.safe_open(folder / MOMENTS, "numpy") as arrays:
        moments = Moments(*arrays.get_tensor(facts["model"]).astype(float))
    return Fitted(model, facts["learner"], facts["settings"], moments, facts["set_widths"])


def head_of(facts: Mapping[str, Any], fitted: Fitted) -> Head:
    return Head(
        Target(facts["dimension"], tuple(facts["classes"])),
        facts["class_of_output"],
        fitted,
        facts["chosen"],
        tuple(Step(*step) for step in facts.get("steps", ())),
        facts.get("first_output", 0),
    )
