"""Features from a pretrained encoder: its activations, pooled over an item's frames."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from crossemo.audio.clips import SAMPLE_RATE
from crossemo.features.networks import Network, load_network
from crossemo.features.windows import windows_of
from crossemo.storage import Matrix

Signals = Iterable[tuple[str, list[np.ndarray]]]
Windows = list[tuple[str, np.ndarray]]

# Audio that is sorted by length together. More would pad less, and take more memory.
SORTED_SECONDS = 600
# On a CPU, larger batches fall out of the cache and are no faster.
CPU_BATCH_SECONDS, GPU_BATCH_SECONDS = 16, 300


def network_of(settings: dict[str, Any]) -> Network:
    return load_network(settings["encoder"], settings["revision"], max(settings["layers"]))


def extract(settings: dict[str, Any], signals: Signals) -> Matrix:
    """One row per item, over the frames of all its utterances and windows."""
    network = network_of(settings)
    layers, pooling = settings["layers"], settings["pooling"]
    powers = 2 if "deviation" in pooling else 1
    rows: dict[str, np.ndarray] = {}
    sums: dict[str, np.ndarray] = {}
    frames: Counter[str] = Counter()
    for windows, unfinished in _buffers(signals):
        for batch in _batches(windows, GPU_BATCH_SECONDS if network.on_gpu else CPU_BATCH_SECONDS):
            counts, totals = network.sums([w for _, w in batch], settings["tap"], layers, powers)
            for (item, _), count, total in zip(batch, counts, totals, strict=True):
                sums[item] = sums.get(item, 0) + total.astype(np.float64)
                frames[item] += count
        for item in sorted(sums.keys() - {unfinished}):
            rows[item] = _pooled(sums.pop(item) / frames.pop(item), pooling)
    names = [
        f"layer{layer}_{settings['tap']}{unit}_{statistic}"
        for layer in layers
        for statistic in pooling
        for unit in range(settings["units"])
    ]
    return Matrix(
        list(rows), names, np.array(list(rows.values()), np.float32).reshape(-1, len(names))
    )


def _pooled(moments: np.ndarray, pooling: list[str]) -> np.ndarray:
    mean = moments[:, 0]
    statistics = {"mean": mean}
    if "deviation" in pooling:
        statistics["deviation"] = np.sqrt(np.maximum(moments[:, 1] - mean**2, 0))
    return np.stack([statistics[name] for name in pooling], axis=1).astype(np.float32).ravel()


def _buffers(signals: Signals) -> Iterator[tuple[Windows, str | None]]:
    """Bounded lists of windows, each with the item that may go on in the next list."""
    windows: Windows = []
    samples = 0
    for item, utterances in signals:
        for utterance in utterances:
            for window in windows_of(utterance):
                windows.append((item, window))
                samples += len(window)
                if samples >= SORTED_SECONDS * SAMPLE_RATE:
                    yield windows, item
                    windows, samples = [], 0
    yield windows, None


def _batches(windows: Windows, seconds: int) -> Iterator[Windows]:
    """Windows of like length, as many as fit into `seconds` once they are padded."""
    waiting = sorted(windows, key=lambda window: -len(window[1]))
    while waiting:
        size = max(1, seconds * SAMPLE_RATE // len(waiting[0][1]))
        yield waiting[:size]
        waiting = waiting[size:]
