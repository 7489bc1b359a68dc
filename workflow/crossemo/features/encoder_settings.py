"""Pretrained encoders as feature sets. Planning reads their shape and revision, without torch."""

import importlib.util
import json
import math
from functools import cache
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import Field, field_validator

from crossemo.errors import InputError, unknown
from crossemo.provenance import digest
from crossemo.settings import Settings

WHISPER = (
    "Radford, Kim, Xu, Brockman, McLeavey and Sutskever (2022). Robust speech recognition via"
    " large-scale weak supervision. arXiv:2212.04356."
)
WAV2VEC2 = (
    "Baevski, Zhou, Mohamed and Auli (2020). wav2vec 2.0: a framework for self-supervised learning"
    " of speech representations. arXiv:2006.11477."
)


class Known(NamedTuple):
    name: str
    revision: str
    citation: str
    licence: str = "Apache-2.0"


KNOWN = {
    "openai/whisper-tiny": Known(
        "whisper-tiny", "169d4a4341b33bc18d8881c4b69c2e104e1cc0af", WHISPER
    ),
    "openai/whisper-base": Known(
        "whisper-base", "e37978b90ca9030d5170a5c07aadb050351a65bb", WHISPER
    ),
    "openai/whisper-small": Known(
        "whisper-small", "973afd24965f72e36ca33b3055d56a652f456b4d", WHISPER
    ),
    "facebook/wav2vec2-base-960h": Known(
        "wav2vec2-base-960h", "22aad52d435eb6dbaf354bdad9b0da84ce7d6156", WAV2VEC2
    ),
}

# What each family's config.json calls its depth, its state's width and its feed-forward width.
SHAPE_KEYS = {
    "whisper": ("encoder_layers", "d_model", "encoder_ffn_dim"),
    **dict.fromkeys(
        ("wav2vec2", "hubert", "wavlm"), ("num_hidden_layers", "hidden_size", "intermediate_size")
    ),
}
MODEL_FILES = (".json", ".safetensors", ".bin")


class Shape(NamedTuple):
    revision: str
    depth: int
    states: int
    units: int


class EncoderSet(Settings):
    """Activations of Whisper's encoder or of the wav2vec 2.0 family, by hub name or folder."""

    encoder: str
    revision: str | None = None
    layers: list[Annotated[int, Field(ge=1)]] | None = Field(default=None, min_length=1)
    tap: Literal["units", "states"] = "units"
    pooling: list[Literal["mean", "deviation"]] = Field(default=["mean"], min_length=1)

    extractor: ClassVar[str] = "crossemo.features.encoders"
    libraries: ClassVar[tuple[str, ...]] = ()

    @field_validator("layers", "pooling")
    @classmethod
    def _in_order_and_once(cls, values: list | None) -> list | None:
        return values and sorted(set(values))

    @property
    def licence(self) -> str:
        known = KNOWN.get(self.encoder)
        return f"{self.encoder}: {known.licence if known else 'see its makers for the licence'}"

    @property
    def citation(self) -> str:
        return KNOWN[self.encoder].citation if self.encoder in KNOWN else self.encoder

    @property
    def width(self) -> int:
        return len(self._layers) * len(self.pooling) * int(getattr(self._shape, self.tap))

    def resolved(self) -> dict[str, Any]:
        """What the extractor is given: everything that decides its values."""
        return self.model_dump() | {
            "revision": self._shape.revision,
            "layers": self._layers,
            "units": getattr(self._shape, self.tap),
        }

    def portable(self) -> dict[str, Any]:
        """The definition that gives the same features from any working folder, at any time."""
        folder = Path(self.encoder)
        place = {"encoder": str(folder.absolute())} if folder.is_dir() else {}
        return (
            self.model_dump() | {"revision": self._shape.revision, "layers": self._layers} | place
        )

    def fingerprint(self) -> str:
        return self._shape.revision

    def memory_mb(self, longest_seconds: float) -> float:
        """torch, the weights while they are loaded, and the longest item's samples."""
        return 700 + 8e-6 * self._parameters + 0.05 * longest_seconds

    def cpu_seconds(self, audio_seconds: float) -> float:
        """50 frames a second at 70 GFLOP/s, and as much as wav2vec 2.0's convolutions take."""
        return 10 + (0.06 + 1.5e-9 * self._parameters) * audio_seconds

    @property
    def _shape(self) -> Shape:
        known = KNOWN.get(self.encoder)
        return _read_shape(self.encoder, self.revision or (known.revision if known else None))

    @property
    def _layers(self) -> list[int]:
        """By default a third to a half of the way up, which transfers best between corpora."""
        depth = self._shape.depth
        if self.layers and self.layers[-1] > depth:
            raise InputError(
                f"encoder {self.encoder!r} has {depth} layers, so no layer {self.layers[-1]}"
            )
        return self.layers or list(range(math.ceil(depth / 3), math.ceil(depth / 2) + 1))

    @property
    def _parameters(self) -> int:
        shape = self._shape
        return self._layers[-1] * shape.states * (4 * shape.states + 2 * shape.units)


@cache
def _read_shape(encoder: str, revision: str | None) -> Shape:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise InputError(
            f"encoder {encoder!r} needs the `embeddings` extra: run `pip install '.[embeddings]'`"
            " in crossemo's folder and environment"
        )
    if Path(encoder).is_dir():
        file, revision = Path(encoder, "config.json"), _folder_revision(Path(encoder))
    else:
        file = _hub_config(encoder, revision)
        revision = file.parent.name  # the hub's cache keeps a folder per commit
    try:
        config = json.loads(file.read_bytes())
        family = config["model_type"]
        if family not in SHAPE_KEYS:
            raise InputError(f"encoder {encoder!r}: {unknown('model type', family, SHAPE_KEYS)}")
        return Shape(revision, *(int(config[key]) for key in SHAPE_KEYS[family]))
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"encoder {encoder!r} has no config.json as `save_pretrained` writes it"
        ) from None


def _folder_revision(folder: Path) -> str:
    """A digest of the contents, so that a copy of the folder is the same encoder."""
    files = sorted(file for file in folder.iterdir() if file.suffix in MODEL_FILES)
    digests = []
    for file in files:
        with file.open("rb") as content:
            digests += [digest(block) for block in iter(lambda: content.read(2**24), b"")]
    return digest(" ".join(digests))


def _hub_config(encoder: str, revision: str | None) -> Path:
    """From the cache first, so that a study keeps the commit it began with, and runs offline."""
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(encoder, "config.json", revision=revision)
        if isinstance(cached, str):
            return Path(cached)
        return Path(huggingface_hub.hf_hub_download(encoder, "config.json", revision=revision))
    except (OSError, ValueError) as error:
        raise InputError(
            f"encoder {encoder!r} is no folder, and the hub did not give it:"
            f" {str(error).strip().splitlines()[0]}"
        ) from None
