"""openSMILE features: one row of functionals per item, or a row per frame."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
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
    items, rows = [], []
    with _engine(settings) as engine:
        for item, utterances in signals:
            if settings.get("per_frame"):
                values = np.concatenate([engine.process(signal) for signal in utterances])
            else:
                values = _one_row(engine, np.concatenate(utterances))
            items += [item] * len(values)
            rows.append(values)
    empty = np.empty((0, len(engine.names)), np.float32)
    return Matrix(items, engine.names, np.concatenate([empty, *rows]))


def _one_row(engine: Engine, signal: np.ndarray) -> np.ndarray:
    values = engine.process(signal)
    if len(values) > 1:
        raise InputError(
            f"the level {engine.level!r} of {engine.config} has {len(values)} rows for one clip;"
            " a feature set needs a level of functionals over the whole clip"
        )
    return values if len(values) else np.full((1, len(engine.names)), np.nan, np.float32)


@contextmanager
def _engine(settings: dict[str, Any]) -> Iterator[Engine]:
    with tempfile.TemporaryDirectory(prefix="crossemo-") as scratch:
        engine = Engine(locate(settings["opensmile"]), settings["level"], Path(scratch))
        with closing(engine):
            yield engine
