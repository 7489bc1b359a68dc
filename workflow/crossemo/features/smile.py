"""openSMILE features: one row of functionals per item, or a row per frame."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.errors import InputError
from crossemo.features.conf_files import locate
from crossemo.features.engine import Engine
from crossemo.storage import Matrix

Signals = Iterable[tuple[str, list[np.ndarray]]]


def extract(settings: dict[str, Any], signals: Signals) -> Matrix:
    """An item's utterances are joined for functionals, and kept apart for frames."""
    per_frame = settings.get("per_frame")
    owners: list[str] = []

    def pieces() -> Iterator[np.ndarray]:
        for item, utterances in signals:
            apart = per_frame or len(utterances) == 1
            for piece in utterances if apart else [np.concatenate(utterances)]:
                owners.append(item)
                yield piece

    with tempfile.TemporaryDirectory(prefix="crossemo-") as scratch:
        engine = Engine(locate(settings["opensmile"]), settings["level"], Path(scratch))
        rows = [one if per_frame else _one_row(engine, one) for one in engine.process(pieces())]
    items = [item for item, own in zip(owners, rows, strict=True) for _ in range(len(own))]
    empty = np.empty((0, len(engine.names)), np.float32)
    return Matrix(items, engine.names, np.concatenate([empty, *rows]))


def _one_row(engine: Engine, values: np.ndarray) -> np.ndarray:
    if len(values) > 1:
        raise InputError(
            f"the level {engine.level!r} of {engine.config} has {len(values)} rows for one clip;"
            " a feature set needs a level of functionals over the whole clip"
        )
    return values if len(values) else np.full((1, len(engine.names)), np.nan, np.float32)
