"""w2v-BERT 2.0, a conformer on pairs of log mel frames."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import glu
from transformers.activations import ACT2FN

from crossemo.errors import InputError
from crossemo.features.networks.blocks import (
    Attention,
    Dense,
    Embedding,
    Layer,
    Norm,
    PositionBias,
    Taps,
)
from crossemo.features.networks.hardware import Hardware

# Kaldi's filter bank, as the model's own front end has it.
HOP, FFT_SIZE, PRE_EMPHASIS, FULL_SCALE = 160, 512, 0.97, 2**15


def embedding(model: Any, front: Any, on: Hardware) -> Embedding:
    if (kind := model.config.position_embeddings_type) != "relative_key":
        raise InputError(f"its positions are {kind!r}, and only 'relative_key' is supported")
    stock = model.feature_projection
    norm, project = Norm(stock.layer_norm, on), Dense.of(stock.projection, on)

    def embed(window: np.ndarray) -> Tensor:
        mel = _log_mel(window, front)
        mel = (mel - mel.mean(0)) / np.sqrt(mel.var(0, ddof=1) + 1e-7)
        count = len(mel) // front.stride
        stacked = torch.from_numpy(mel[: count * front.stride].reshape(count, -1))
        return project(norm(stacked.to(on.device, torch.float32))).float()

    return embed


def _log_mel(window: np.ndarray, front: Any) -> np.ndarray:
    """What `front` computes in a Python loop over the frames."""
    samples = window.astype(np.float64) * FULL_SCALE
    frames = np.lib.stride_tricks.sliding_window_view(samples, len(front.window))[::HOP]
    frames = frames - frames.mean(axis=1, keepdims=True)
    frames -= PRE_EMPHASIS * np.column_stack([frames[:, 0], frames[:, :-1]])
    spectra = np.fft.rfft(frames * front.window, FFT_SIZE)
    energies = (spectra.real**2 + spectra.imag**2) @ front.mel_filters
    return np.asarray(np.log(np.maximum(energies, np.finfo(np.float32).eps)))


def layer(model: Any, index: int, on: Hardware) -> Layer:
    stock, activation = model.encoder.layers[index], model.config.hidden_act
    own = stock.self_attn
    maps = [own.linear_q, own.linear_k, own.linear_v, own.linear_out]
    attend = Attention(maps, own.num_heads, on, _relative_keys(own, on))
    convolve = _convolution_block(stock.conv_module, activation, on)
    first_norm, attention_norm, second_norm, last_norm = (
        Norm(getattr(stock, f"{name}_layer_norm"), on)
        for name in ("ffn1", "self_attn", "ffn2", "final")
    )
    blocks = (stock.ffn1, stock.ffn2)
    first_widen, second_widen = (Dense.of(one.intermediate_dense, on, activation) for one in blocks)
    first_narrow, second_narrow = (Dense.of(one.output_dense, on) for one in blocks)

    def run(states: Tensor, lengths: list[int]) -> Taps:
        states = states.add(first_narrow(first_widen(first_norm(states))), alpha=0.5)
        states += attend(attention_norm(states), lengths)
        states += convolve(states, lengths)
        yield "units", (units := second_widen(second_norm(states)))
        yield "states", last_norm(states.add_(second_narrow(units), alpha=0.5))

    return run


def _relative_keys(stock: Any, on: Hardware) -> PositionBias:
    """Each query's product with a vector for its distance from the key."""
    left, right = stock.left_max_position_embeddings, stock.right_max_position_embeddings
    by_distance = Dense(stock.distance_embedding.weight * stock.scaling, None, on)

    def bias(query: Tensor, frames: Tensor) -> Tensor:
        heads, count, _ = query.shape
        near = by_distance(query.contiguous())
        # Far keys share a vector. With a column for every distance, each row of the result is a
        # slice of this, and begins one column before the row above.
        far_left, far_right = (near[..., [end]].expand(-1, -1, count) for end in (0, -1))
        wide = torch.cat([far_left, near, far_right], 2)
        width = 2 * count + left + right + 1
        return wide.as_strided((heads, count, count), (count * width, width - 1, 1), count + left)

    return bias


def _convolution_block(
    stock: Any, activation: str, on: Hardware
) -> Callable[[Tensor, list[int]], Tensor]:
    first_norm, second_norm = Norm(stock.layer_norm, on), Norm(stock.depthwise_layer_norm, on)
    widen, mix = Dense.of(stock.pointwise_conv1, on), Dense.of(stock.pointwise_conv2, on)
    taps = stock.depthwise_conv.weight[:, 0].T.contiguous().to(on.device)
    width, reach, activate = taps.shape[1], len(taps) - 1, ACT2FN[activation]

    def convolve(states: Tensor, lengths: list[int]) -> Tensor:
        gated = glu(widen(first_norm(states)))
        # The convolution looks back only, so zeros before each window keep the windows apart.
        gap = gated.new_zeros(reach, width)
        spaced = torch.cat([part for window in gated.split(lengths) for part in (gap, window)])
        # Tap by tap, since oneDNN's depthwise convolution hangs on some lengths in bfloat16.
        spaced, count = spaced.float(), len(spaced) - reach
        smoothed = spaced[:count] * taps[0]
        for shift in range(1, len(taps)):
            smoothed.addcmul_(spaced[shift : shift + count], taps[shift])
        smoothed = smoothed.to(gated.dtype)
        sizes = [size for length in lengths for size in (length, reach)][:-1]
        return mix(activate(second_norm(torch.cat(smoothed.split(sizes)[::2]))))

    return convolve
