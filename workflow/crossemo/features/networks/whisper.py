"""Whisper's encoder, on each window's own length and not on 30 s."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from crossemo.audio.clips import SAMPLE_RATE
from crossemo.features.networks.blocks import (
    Attention,
    Convolution,
    Dense,
    Embedding,
    Layer,
    Norm,
    Taps,
)
from crossemo.features.networks.hardware import Hardware


def embedding(model: Any, front: Any, on: Hardware) -> Embedding:
    encoder = model.encoder
    first, second = (Convolution(one, on, "gelu") for one in (encoder.conv1, encoder.conv2))
    positions = encoder.embed_positions.weight.to(on.device, copy=True)

    def embed(window: np.ndarray) -> Tensor:
        mel = front(window, sampling_rate=SAMPLE_RATE, padding="longest").input_features[0]
        frames = second(first(torch.from_numpy(mel).T.to(on.device)))
        return frames + positions[: len(frames)]

    return embed


def layer(model: Any, index: int, on: Hardware) -> Layer:
    stock = model.encoder.layers[index]
    own = stock.self_attn
    attend = Attention([own.q_proj, own.k_proj, own.v_proj, own.out_proj], own.num_heads, on)
    first_norm, second_norm = Norm(stock.self_attn_layer_norm, on), Norm(stock.final_layer_norm, on)
    widen = Dense.of(stock.fc1, on, model.config.activation_function)
    narrow = Dense.of(stock.fc2, on)

    def run(states: Tensor, lengths: list[int]) -> Taps:
        states = states + attend(first_norm(states), lengths)
        yield "units", (units := widen(second_norm(states)))
        yield "states", states + narrow(units)

    return run
