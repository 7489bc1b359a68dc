"""Builds a network from the weights that transformers reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from crossemo.errors import InputError
from crossemo.features.encoder_files import SHAPE_KEYS
from crossemo.features.networks import w2v_bert, wav2vec2, whisper
from crossemo.features.networks.blocks import Embedding, Layer
from crossemo.features.networks.hardware import Hardware

FAMILIES = {
    "whisper": whisper,
    "wav2vec2-bert": w2v_bert,
    **dict.fromkeys(("wav2vec2", "hubert", "wavlm"), wav2vec2),
}
UNUSED_WEIGHTS = ("masked_spec_embed", "decoder.")


@dataclass(frozen=True)
class Network:
    embed: Embedding
    layers: list[Layer]
    # Of each tap.
    widths: dict[str, int]

    def activations(
        self, windows: list[np.ndarray]
    ) -> Iterator[tuple[int, str, tuple[torch.Tensor, ...]]]:
        """Each layer's taps in turn, with a matrix for each window. It runs only as it is read."""
        frames = [self.embed(window) for window in windows]
        states, lengths = torch.cat(frames), [len(one) for one in frames]
        for number, layer in enumerate(self.layers, 1):
            for tap, values in layer(states, lengths):
                yield number, tap, values.split(lengths)
            states = values


@lru_cache(maxsize=1)
@torch.no_grad()
def load_network(name: str, revision: str, folder: Path, depth: int, on: Hardware) -> Network:
    """The first `depth` layers. From a folder, transformers never asks the hub.

    `revision` only tells the calls apart, since a folder's content may change.
    """
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # TensorFloat-32 convolutions would make a GPU's float32 differ from a CPU's.
    torch.backends.cudnn.allow_tf32 = False
    try:
        config = transformers.AutoConfig.from_pretrained(folder)
        config.num_hidden_layers, config.decoder_layers = depth, 0
        front = transformers.AutoFeatureExtractor.from_pretrained(folder)
        model, loading = transformers.AutoModel.from_pretrained(
            folder, config=config, dtype=torch.float32, output_loading_info=True
        )
        # transformers fills missing weights with random numbers, without an error.
        if missing := [
            key for key in loading["missing_keys"] if not key.startswith(UNUSED_WEIGHTS)
        ]:
            raise InputError(f"it has no weights for {min(missing)}")
        family, model = FAMILIES[config.model_type], model.eval().requires_grad_(False)
        embed = family.embedding(model, front, on)
    except (OSError, ValueError, SafetensorError, InputError) as error:
        raise InputError(f"cannot load encoder {name!r}: {str(error).splitlines()[0]}") from None
    _, states, units = (getattr(config, key) for key in SHAPE_KEYS[config.model_type])
    layers = [family.layer(model, index, on) for index in range(depth)]
    return Network(embed, layers, {"states": states, "units": units})
