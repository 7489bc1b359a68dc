"""Pretrained speech networks, run on each window's own length. Needs the `embeddings` extra."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

import numpy as np
import torch
import transformers
from torch.nn.functional import gelu
from torch.nn.utils.rnn import pad_sequence

from crossemo.audio.clips import SAMPLE_RATE
from crossemo.errors import InputError


@dataclass(frozen=True)
class Network:
    """A transformer, split where batching starts.

    The convolutions in `embed` see one window at a time, because padding would change their edges
    and their normalisation. `transform` takes a padded batch and the mask of its real frames.
    """

    embed: Callable[[np.ndarray], torch.Tensor]
    transform: Callable[[torch.Tensor, torch.Tensor], object]
    # Per layer, the module whose output is the feed-forward block's units, or the hidden state.
    taps: dict[str, list[torch.nn.Module]]
    on_gpu: bool

    def sums(
        self, windows: list[np.ndarray], tap: str, layers: list[int], powers: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each window's frame count, and sums over its frames by window, layer, power and unit."""
        with torch.inference_mode():
            frames = [self.embed(window) for window in windows]
            mask = pad_sequence([one.new_ones(len(one)) for one in frames], batch_first=True)
            sums: list[torch.Tensor] = []
            add = partial(_add_sums, sums, mask[:, None], powers)
            hooks = [self.taps[tap][layer - 1].register_forward_hook(add) for layer in layers]
            try:
                self.transform(pad_sequence(frames, batch_first=True), mask.bool())
            finally:
                for hook in hooks:
                    hook.remove()
            return np.array([len(one) for one in frames]), torch.stack(sums, 1).cpu().numpy()


def _add_sums(sums: list, mask: torch.Tensor, powers: int, *call: Any) -> None:
    output = call[-1][0] if isinstance(call[-1], tuple) else call[-1]
    if powers == 1:
        sums.append(mask @ output)
    else:
        # A variance is a small difference of these two, which float32 would lose.
        mask, output = mask.double(), output.double()
        sums.append(torch.cat([mask @ output, mask @ output.square()], 1))


def _whisper(model: Any, front: Any, device: str) -> Network:
    encoder = model.encoder.to(device)

    def embed(window: np.ndarray) -> torch.Tensor:
        mel = front(window, sampling_rate=SAMPLE_RATE, padding="longest", return_tensors="pt")
        frames = gelu(encoder.conv2(gelu(encoder.conv1(mel.input_features.to(device)))))[0].T
        return frames + encoder.embed_positions.weight[: len(frames)]

    def transform(states: torch.Tensor, mask: torch.Tensor) -> None:
        # Every attention backend takes an additive mask; only some take a boolean one.
        hidden = mask[:, None, None, :].to(states.dtype).log()
        for layer in encoder.layers:
            states = layer(states, hidden)

    layers = list(encoder.layers)
    taps = {"units": [layer.activation_fn for layer in layers], "states": layers}
    return Network(embed, transform, taps, device != "cpu")


def _wav2vec2(model: Any, front: Any, device: str) -> Network:
    model.to(device)

    def embed(window: np.ndarray) -> torch.Tensor:
        samples = front(window, sampling_rate=SAMPLE_RATE, return_tensors="pt").input_values
        projected = model.feature_projection(model.feature_extractor(samples.to(device)).mT)
        return (projected[0] if isinstance(projected, tuple) else projected)[0]

    layers = list(model.encoder.layers)
    taps = {"units": [layer.feed_forward.intermediate_act_fn for layer in layers], "states": layers}
    return Network(embed, model.encoder, taps, device != "cpu")


FAMILIES = {"whisper": _whisper, "wav2vec2": _wav2vec2, "hubert": _wav2vec2, "wavlm": _wav2vec2}


@lru_cache(maxsize=1)
def load_network(source: str, revision: str, depth: int) -> Network:
    """The first `depth` layers of a hub model or a folder, on the GPU where there is one."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(source, revision=revision)
        config.num_hidden_layers, config.decoder_layers = depth, 0
        front = transformers.AutoFeatureExtractor.from_pretrained(source, revision=revision)
        model, loading = transformers.AutoModel.from_pretrained(
            source, revision=revision, config=config, dtype=torch.float32, output_loading_info=True
        )
    except (OSError, ValueError) as error:
        raise InputError(f"cannot load encoder {source!r}: {str(error).splitlines()[0]}") from None
    # transformers fills missing weights with random numbers, without an error.
    unused = ("masked_spec_embed", "decoder.")
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith(unused)):
        raise InputError(f"encoder {source!r} has no weights for {missing[0]}")
    # TensorFloat-32 convolutions would make a GPU's features differ from a CPU's.
    torch.backends.cudnn.allow_tf32 = False
    device = "cuda" if torch.cuda.is_available() else "cpu"
    return FAMILIES[config.model_type](model.eval(), front, device)
