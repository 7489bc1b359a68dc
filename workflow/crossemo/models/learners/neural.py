"""A neural head, averaged with the ridge as far as held-out speakers show that to pay.

On a small corpus, a network alone loses to the ridge. So the ridge is where the choice of an epoch
starts, and it stands wherever no epoch beats it on the held-out items.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import safetensors.numpy
from pydantic import Field

from crossemo.core.settings import Settings
from crossemo.models.dataset import VALIDATION_FOLDS, Dataset
from crossemo.models.learners.ridge import Ridge, RidgeSettings, item_weights, spread_corpora
from crossemo.models.model import Cost, Linear, Model, write_arrays

if TYPE_CHECKING:
    from crossemo.models.neural.alignment import Alignment

NETWORK = "network.safetensors"
# Megabytes of torch and the training libraries.
LIBRARIES_MB = 700


class NeuralSettings(Settings):
    frames: bool = True
    """Pool the frames by attention. With `false` it is an MLP on the pooled features."""
    hidden: int = Field(default=128, ge=1, le=8192)
    """The width of the hidden layers."""
    dropout: float = Field(default=0.3, ge=0, lt=1)
    """The share of values that each step drops."""
    epochs: int = Field(default=10, ge=1)
    """The most epochs. Held-out speakers choose among them."""
    batch_size: int = Field(default=16, ge=2)
    """Items in a step."""
    learning_rate: float = Field(default=2e-3, gt=0)
    """AdamW's rate in the first epoch. It falls linearly."""


class Neural(Model):
    name = "neural"
    sentence = (
        "A neural head of width {hidden} was trained by AdamW for up to {epochs} epochs, with"
        " cross-entropy for classes and the CCC loss for ratings, and averaged with a ridge"
        " regression."
    )
    Settings: ClassVar[Any] = NeuralSettings
    views: ClassVar[tuple[str, ...]] = ("frames",)
    libraries: ClassVar[tuple[str, ...]] = ("torch", "skorch")
    multi_target = takes_soft_labels = balances_corpora = has_epochs = True

    def __init__(self, settings: Any) -> None:
        self.settings, self.views = settings, self.views_used(settings, self.views)  # type: ignore[misc]
        self.ridge, self._network = Linear(), None
        # The network's weights, and under `shares` its part in each output.
        self.state: dict[str, np.ndarray] = {}

    def fit(self, train: Dataset, alignment: "Alignment | None" = None) -> None:
        from crossemo.models.neural import training

        part, held_out, how = _split(train)
        self.ridge, ridges = _ridges(train)
        # The held-out items must be new to the ridge that the network is set against.
        start = _ridges(part)[0] if held_out and not train.dev else self.ridge
        weights = np.column_stack([_weights(part, number) for number in range(len(part.targets))])
        if (apart := np.count_nonzero(part.keeps_offset)) and not alignment:
            spread_corpora(part.vectors[:apart], part.corpora[:apart])
        with training.explaining_failures(self.name, train.seed):
            network = self.network(part)
            network.start(part, start)
            run = training.TrainingTask(part, weights, held_out, start, alignment)
            progress = training.train(network, run, self.settings, train.checkpoints)
        sizes = [labels.ideal.shape[1] for labels in train.targets]
        self.state = progress.best | {"shares": np.repeat(progress.shares, sizes)}
        firsts = np.cumsum([0, *sizes[:-1]]).tolist()
        self.chosen = {
            "epoch": progress.best_epoch,
            "curve": progress.curve,
            "by_output": {
                first: {**ridge.chosen, "network_share": share}
                for first, ridge, share in zip(firsts, ridges, progress.shares, strict=True)
            },
        }
        choice = f"The epoch and the network's share of the average were chosen {how}."
        if alignment or not held_out:
            choice = f"The last epoch was kept, and its share was {progress.shares[0]:g}."
        self.remark = f"{self.design} {choice}\n{Ridge.sentence}\n{ridges[0].remark}"

    def predict(self, items: Dataset) -> np.ndarray:
        from crossemo.models.neural.network import explaining_memory, restore

        outputs, shares = self.ridge.predict(items), self.state["shares"]
        if not shares.any():
            return outputs
        with explaining_memory(self.name):
            if self._network is None:
                self._network = self.network(items)
                restore(self._network, self.state)
            learnt = self._network.outputs(self._network.prepared(items))
        return np.asarray((1 - shares) * outputs + shares * learnt)

    def network(self, items: Dataset) -> Any:
        from crossemo.models.neural.head import Head

        frames = items.frames[0].shape[1:] if self.settings.frames else None
        return Head(items.vectors.shape[1], frames, len(self.ridge.bias), self.settings)

    @property
    def design(self) -> str:
        frames = ", and the attentive mean and deviation of frames with learnt layer weights"
        return f"It read the pooled features{frames * self.settings.frames}."

    def save(self, folder: Path) -> None:
        self.ridge.save(folder)
        write_arrays(folder / NETWORK, self.state)

    def load(self, folder: Path) -> None:
        self.ridge.load(folder)
        self.state = safetensors.numpy.load_file(folder / NETWORK)

    @classmethod
    def views_used(cls, settings: Any, views: tuple[str, ...]) -> tuple[str, ...]:
        return views if getattr(settings, "frames", True) else ()

    @classmethod
    def cost(cls, items: float, width: int, settings: Any) -> Cost:
        ridge = Ridge.cost(items, width, RidgeSettings())
        # The vectors are copied for the part that trains, and again for each ridge.
        megabytes = LIBRARIES_MB + ridge.megabytes + 12e-6 * items * width
        return Cost(megabytes, 10 + 2 * ridge.seconds + 1e-7 * items * width * settings.epochs)

    @classmethod
    def frames_cost(cls, settings: Any, feature_set: Any, seconds: float, fits: bool) -> Cost:
        megabytes = feature_set.frames_mb(feature_set.frame_layers(), seconds)
        return Cost(LIBRARIES_MB, 5 + 0.02 * megabytes * (settings.epochs if fits else 1))


def _split(train: Dataset) -> tuple[Dataset, Dataset | None, str]:
    """What the network learns from, as a copy, and what its epochs are judged on."""
    everything = np.arange(len(train))
    if train.dev:
        return train.take(everything), train.dev, "on the dev part"
    groups = np.unique(np.asarray(train.groups, str), return_inverse=True)[1]
    # By their ids, so that a person in two corpora or in an augmented copy is on one side.
    for fold in range(VALIDATION_FOLDS):
        is_held = groups % VALIDATION_FOLDS == fold
        part = train.take(everything[~is_held])
        if is_held.any() and all(map(_has_all_labels, part.targets)):
            return part, train.take(everything[is_held]), "on a fifth of the training speakers"
    return train.take(everything), None, ""


def _has_all_labels(labels: Any) -> bool:
    known = labels.values[~np.isnan(labels.values)]
    return len(np.unique(known)) >= max(2, labels.ideal.shape[1])


def _labelled(data: Dataset, number: int) -> Dataset:
    """A copy of the items that have this target's label."""
    labels = data.targets[number]
    dev = data.dev and _labelled(data.dev, number)
    return data.replace(targets=(labels,), dev=dev).take(np.flatnonzero(~np.isnan(labels.values)))


def _weights(data: Dataset, number: int) -> np.ndarray:
    """As the ridge weighs the items, with a mean of 1. Those that lack the label have none."""
    weights = np.zeros(len(data))
    weights[~np.isnan(data.targets[number].values)] = item_weights(_labelled(data, number))
    return weights * len(data)


def _ridges(data: Dataset) -> tuple[Linear, list[Ridge]]:
    """Those of all targets side by side, and each by itself."""
    joined, ridges = Linear(), [Ridge(RidgeSettings()) for _ in data.targets]
    for number, ridge in enumerate(ridges):
        ridge.fit(_labelled(data, number))
    joined.weights = np.concatenate([ridge.weights for ridge in ridges])
    joined.bias = np.concatenate([ridge.bias for ridge in ridges])
    return joined, ridges
