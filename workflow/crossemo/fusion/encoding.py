"""From frames to Fisher vectors, under a mixture that never heard the held-out items."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossemo.errors import InputError
from crossemo.fusion.fisher import fisher_vector
from crossemo.fusion.frames import Frames, Scaler, draw_equally, fit_scaler
from crossemo.fusion.mixture import Fit, fit_mixture
from crossemo.seeds import generator


@dataclass(frozen=True)
class Encoder:
    scaler: Scaler
    fit: Fit
    frames: int


def fit_encoder(
    corpora: Mapping[str, Frames],
    held_out: Mapping[str, Collection[str]],
    seed: int,
    frames: int,
    **mixture: Any,
) -> Encoder:
    heard = {name: _without(own, held_out.get(name, ())) for name, own in corpora.items()}
    sample = draw_equally(heard, frames, seed)
    scaler = fit_scaler(sample)
    try:
        fit = fit_mixture(scaler(sample), **mixture, random=generator(seed, "mixture"))
    except InputError as error:
        raise InputError(
            f"too few frames for the mixture on {' and '.join(map(repr, corpora))}: {error}; "
            "add audio or lower `mixture.components`"
        ) from None
    return Encoder(scaler, fit, len(sample))


def encode(encoder: Encoder, frames: Frames, signed_sqrt: bool, l2: bool) -> dict[str, np.ndarray]:
    """Each item's Fisher vector, in the order of the item ids."""
    vectors = {
        item: fisher_vector(encoder.fit.mixture, encoder.scaler(values), signed_sqrt, l2)
        for item, values in frames
    }
    return {item: vectors[item] for item in sorted(vectors)}


def _without(frames: Frames, items: Collection[str]) -> Frames:
    return ((item, values) for item, values in frames if item not in items)
