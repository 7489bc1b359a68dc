"""An encoder's files, in a folder or the hub's cache, and what they say without torch."""

import importlib.util
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from crossemo.errors import InputError, unknown
from crossemo.provenance import digest

# What each family's config.json calls its depth, its state's width and its feed-forward width.
SHAPE_KEYS = {
    "whisper": ("encoder_layers", "d_model", "encoder_ffn_dim"),
    **dict.fromkeys(
        ("wav2vec2", "wav2vec2-bert", "hubert", "wavlm"),
        ("num_hidden_layers", "hidden_size", "intermediate_size"),
    ),
}
MODEL_FILES = (".json", ".safetensors", ".bin")
FRONT_FILES = ("preprocessor_config.json", "processor_config.json")
# Each format's one file and its shards. Many models have both formats; the first is enough.
WEIGHT_FILES = {
    "model.safetensors": "model-*.safetensors",
    "pytorch_model.bin": "pytorch_model-*.bin",
}


class Shape(NamedTuple):
    revision: str
    family: str
    depth: int
    states: int
    units: int


@cache
def read_shape(encoder: str, revision: str | None) -> Shape:
    if not all(map(importlib.util.find_spec, ("torch", "transformers"))):
        raise InputError(
            f"encoder {encoder!r} needs the `embeddings` extra: run `pip install '.[embeddings]'`"
            " in crossemo's folder and environment"
        )
    if Path(encoder).is_dir():
        folder, revision = Path(encoder), _folder_revision(Path(encoder))
    else:
        # From the cache first, so that a study keeps the commit it began with, and runs offline.
        folder = _cached(encoder, revision) or _download(encoder, revision, [])
        revision = folder.name  # the hub's cache keeps a folder per commit
    try:
        config = json.loads((folder / "config.json").read_bytes())
        family = config["model_type"]
        if family not in SHAPE_KEYS:
            raise InputError(f"encoder {encoder!r}: {unknown('model type', family, SHAPE_KEYS)}")
        return Shape(revision, family, *(int(config[key]) for key in SHAPE_KEYS[family]))
    except (OSError, ValueError, KeyError, TypeError):
        raise InputError(
            f"encoder {encoder!r} has no config.json as `save_pretrained` writes it"
        ) from None


def folder_of(settings: dict[str, Any]) -> Path | None:
    """Where the whole model lies on this machine, if it does. It never asks the hub."""
    if Path(settings["encoder"]).is_dir():
        return Path(settings["encoder"])
    folder = _cached(settings["encoder"], settings["revision"])
    return folder if folder and _has_front(folder) and _has_weights(folder) else None


def download(settings: dict[str, Any]) -> None:
    """Bring the model into the hub's cache, unless it is on this machine already."""
    if folder_of(settings):
        return
    for whole, shards in WEIGHT_FILES.items():
        files = [*FRONT_FILES, whole, f"{whole}.index.json", shards]
        folder = _download(settings["encoder"], settings["revision"], files)
        if _has_weights(folder):
            break
    if not folder_of(settings):
        lacks = " or ".join(WEIGHT_FILES if _has_front(folder) else FRONT_FILES)
        raise InputError(f"encoder {settings['encoder']!r}: the hub gave no {lacks}")


def _has_front(folder: Path) -> bool:
    return any((folder / name).is_file() for name in FRONT_FILES)


def _has_weights(folder: Path) -> bool:
    for whole in WEIGHT_FILES:
        index = folder / f"{whole}.index.json"
        files = (
            json.loads(index.read_bytes())["weight_map"].values() if index.is_file() else [whole]
        )
        if all((folder / name).is_file() for name in set(files)):
            return True
    return False


def _folder_revision(folder: Path) -> str:
    """A digest of the contents, so that a copy of the folder is the same encoder."""
    files = sorted(file for file in folder.iterdir() if file.suffix in MODEL_FILES)
    digests = []
    for file in files:
        with file.open("rb") as content:
            digests += [digest(block) for block in iter(lambda: content.read(2**24), b"")]
    return digest(" ".join(digests))


def _cached(encoder: str, revision: str | None) -> Path | None:
    import huggingface_hub

    try:
        config = huggingface_hub.try_to_load_from_cache(encoder, "config.json", revision=revision)
    except ValueError:  # no name that the hub could have
        return None
    return Path(config).parent if isinstance(config, str) else None


def _download(encoder: str, revision: str | None, files: list[str]) -> Path:
    import huggingface_hub

    try:
        config = Path(huggingface_hub.hf_hub_download(encoder, "config.json", revision=revision))
        if files:
            huggingface_hub.snapshot_download(encoder, revision=revision, allow_patterns=files)
    except (OSError, ValueError) as error:
        raise InputError(
            f"encoder {encoder!r} is no folder, and the hub did not give it:"
            f" {str(error).strip().splitlines()[0]}"
        ) from None
    return config.parent
