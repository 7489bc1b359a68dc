"""The ridge on an encoder whose top layers learn.

The features are the normalised ones plus what training has changed in them. So the network starts
as the ridge does, under any normalisation.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from crossemo.features.encoder_settings import taps_of
from crossemo.features.tuning import TopLayers
from crossemo.models.dataset import Dataset
from crossemo.models.model import Linear
from crossemo.models.neural.network import Network, batches_of, sample_of

# The ridge's weights are small, so they learn more slowly than the layers.
OUTPUT_RATE = 0.1
# The range of an item's share that a training step sees, and half a second of frames.
CROP_SHARES, LEAST_CROP_FRAMES = (0.3, 0.6), 25


class Tuned(Network):
    def __init__(self, encoder: Mapping[str, Any], width: int, outputs: int, settings: Any) -> None:
        super().__init__()
        frozen = settings.frozen_layers(taps_of(dict(encoder))[-1][0])
        self.top = TopLayers(dict(encoder), frozen, settings.lora)
        self.device, self.feature_width = self.top.on.device, width
        self.change = nn.Parameter(torch.zeros(outputs, width))
        self.register_buffer("weights", torch.zeros(outputs, width))
        self.register_buffer("bias", torch.zeros(outputs))
        self.register_buffer("scale", torch.ones(self.top.width))
        self.to(self.device)

    @torch.no_grad()
    def start(self, train: Dataset, ridge: Linear) -> None:
        self.top.check_memory()
        self.weights.copy_(self.tensor(ridge.weights))
        self.bias.copy_(self.tensor(ridge.bias))
        pooled = torch.cat([self._pooled(batch, False) for batch in batches_of(sample_of(train))])
        deviation = pooled[:, -self.top.width :].std(0, correction=0)
        # A unit that hardly varies must not turn a small step into a large change.
        self.scale.copy_(1 / deviation.clamp(min=deviation.median() + 1e-6))

    @torch.no_grad()
    def prepared(self, items: Dataset) -> Dataset:
        frozen = np.concatenate([self._pooled(batch, False).cpu() for batch in batches_of(items)])
        return items.replace(vectors=items.vectors - frozen)

    def forward(self, items: Dataset) -> tuple[Tensor, Tensor]:
        features = self.tensor(items.vectors) + self._pooled(items, True)
        return linear(features, self.weights + OUTPUT_RATE * self.change, self.bias), features

    def _pooled(self, items: Dataset, tuned: bool) -> Tensor:
        """The top layers have the last columns, and the others' are zero."""
        frames = map(_cropped, items.frames) if tuned and self.training else items.frames
        pooled = self.top([self.tensor(item[:, 0]) for item in frames], tuned)
        return pad(pooled * self.scale, (self.feature_width - self.top.width, 0))


def _cropped(frames: np.ndarray) -> np.ndarray:
    """The ridge already fits the whole items, so those leave the layers little to learn."""
    share = float(torch.empty(()).uniform_(*CROP_SHARES))
    length = min(len(frames), max(LEAST_CROP_FRAMES, int(share * len(frames))))
    start = int(torch.randint(len(frames) - length + 1, ()))
    return frames[start : start + length]
