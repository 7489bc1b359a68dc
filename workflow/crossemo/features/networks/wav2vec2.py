"""wav2vec 2.0, HuBERT and WavLM."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils import parametrize

from crossemo.audio.clips import SAMPLE_RATE
from crossemo.features.networks.blocks import (
    Attention,
    Convolution,
    Dense,
    Embedding,
    Layer,
    Norm,
    PositionBias,
    Taps,
)
from crossemo.features.networks.hardware import Hardware


def embedding(model: Any, front: Any, on: Hardware) -> Embedding:
    config = model.config
    steps = [
        step for stock in model.feature_extractor.conv_layers for step in _steps(stock, config, on)
    ]
    project, positions = model.feature_projection.to(on.device), model.encoder.pos_conv_embed
    if parametrize.is_parametrized(positions.conv):
        parametrize.remove_parametrizations(positions.conv, "weight")
    positions.to(on.device)
    norm = None if config.do_stable_layer_norm else Norm(model.encoder.layer_norm, on)

    def embed(window: np.ndarray) -> Tensor:
        samples = front(window, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
        frames = samples.T.to(on.device)
        for step in steps:
            frames = step(frames)
        projected = project(frames.float()[None])
        frames = projected[0] if isinstance(projected, tuple) else projected
        frames = (frames + positions(frames))[0]
        return norm(frames) if norm else frames

    return embed


def _steps(stock: Any, config: Any, on: Hardware) -> list[Any]:
    """One of the convolutions that turn samples into frames."""
    norm = getattr(stock, "layer_norm", None)
    if norm is None:
        return [Convolution(stock.conv, on, config.feat_extract_activation)]
    if isinstance(norm, torch.nn.LayerNorm):
        return [Convolution(stock.conv, on), Norm(norm, on), stock.activation]
    # Each channel is normalised over time.
    stock.to(on.device)
    return [lambda samples: stock(samples.T[None])[0].T]


def layer(model: Any, index: int, on: Hardware) -> Layer:
    config, stock = model.config, model.encoder.layers[index]
    own = stock.attention
    bias = None
    if config.model_type == "wavlm":
        bias = _gated_bias(own, model.encoder.layers[0].attention, on)
    attend = Attention([own.q_proj, own.k_proj, own.v_proj, own.out_proj], own.num_heads, on, bias)
    first_norm, second_norm = Norm(stock.layer_norm, on), Norm(stock.final_layer_norm, on)
    widen = Dense.of(stock.feed_forward.intermediate_dense, on, config.hidden_act)
    narrow = Dense.of(stock.feed_forward.output_dense, on)
    if adapter := getattr(stock, "adapter_layer", None):
        adapter.to(on.device)

    def norm_before(states: Tensor, lengths: list[int]) -> Taps:
        states = states + attend(first_norm(states), lengths)
        yield "units", (units := widen(second_norm(states)))
        states = states + narrow(units)
        if adapter:
            states = states + torch.cat([adapter(window) for window in states.split(lengths)])
        yield "states", states

    def norm_after(states: Tensor, lengths: list[int]) -> Taps:
        states = first_norm(states + attend(states, lengths))
        yield "units", (units := widen(states))
        yield "states", second_norm(states + narrow(units))

    return norm_before if config.do_stable_layer_norm else norm_after


def _gated_bias(own: Any, first: Any, on: Hardware) -> PositionBias:
    """WavLM's: the first layer's bias by distance, scaled for each frame by its content."""
    first.rel_attn_embed.to(on.device)
    gates, scale = own.gru_rel_pos_linear.to(on.device), own.gru_rel_pos_const[0].to(on.device)

    def bias(query: Tensor, frames: Tensor) -> Tensor:
        by_head = frames.unflatten(1, (len(query), -1)).transpose(0, 1)
        update, reset = gates(by_head).unflatten(2, (2, 4)).sum(3).sigmoid().chunk(2, dim=2)
        gate = update * (reset * scale - 1) + 2
        return (gate * first.compute_bias(len(frames), len(frames))).to(query.dtype)

    return bias
