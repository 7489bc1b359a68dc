"""Takes stored feature matrices into the cache, where they can be shown to be right."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crossemo.audio.clips import Span
from crossemo.audio.identity import KnownClips
from crossemo.features.cache import FeatureCache, blocks_of
from crossemo.provenance import digest
from crossemo.storage import Columns, read_columns, read_features, read_settings

# Of each shard of format 1, so many clips are extracted again and compared.
SPOT_CHECKS = 3


def adopt_copied(cache: FeatureCache, file: Path, wanted: set[str]) -> int:
    """A matrix that names its clips and its probe. Returns the number of clips taken over."""
    about = read_settings(file)
    if about.get("definition") != cache.extractor.definition:
        return 0
    if not cache.extractor.agree(about["probe"], cache.probe):
        return 0
    matrix = read_features(file)
    keys = dict(zip(dict.fromkeys(matrix.items), about["clips"], strict=False))
    if about["digest"] != digest(matrix.values.tobytes()):
        return 0
    blocks = blocks_of(matrix, {item: key for item, key in keys.items() if key in wanted})
    cache.add(blocks, matrix.names, about["precisions"])
    return len(blocks)


def adopt_format_1(
    cache: FeatureCache, file: Path, audio: KnownClips, inspected: Columns, wanted: set[str]
) -> int:
    """Format 1 knew a clip by its path, size and date, which a swap of two clips defeats.

    So a clip must also sound as it did to that run's audit. And since the audit may be newer than
    the features, the latest clips of each shard must give the stored values again.
    """
    results, corpus = file.parents[2], file.stem
    heard = _sounds(read_columns(results / "work" / "audio" / file.name))
    same = {item for item, sound in _sounds(inspected).items() if heard.get(item) == sound}
    matrix, taken = read_features(file), dict[str, np.ndarray]()
    stored = blocks_of(matrix, audio.keys)
    for items in _unchanged_shards(results, corpus, audio):
        items = [item for item in items if item in same and audio.keys[item] in stored]
        items.sort(key=lambda item: max(os.stat(s.path).st_mtime_ns for s in audio.clips[item]))
        checked = items[1 - SPOT_CHECKS :] + items[:1]
        with audio.only(checked).unchanged() as clips:
            fresh = cache.extractor.extract(clips)
        again = blocks_of(fresh, audio.keys).items()
        if fresh.names == matrix.names and all(
            cache.extractor.agree(stored[k], v) for k, v in again
        ):
            taken |= {key: stored[key] for item in items if (key := audio.keys[item]) in wanted}
    cache.add(taken, matrix.names, ["float32"] * ("encoder" in cache.extractor.settings))
    return len(taken)


def _sounds(inspected: Columns) -> dict[str, tuple[float, bytes]]:
    rows = zip(
        *(inspected[name] for name in ("item", "problem", "seconds", "landmarks")), strict=True
    )
    return {item: (seconds, marks) for item, problem, seconds, marks in rows if not problem}


def _unchanged_shards(results: Path, corpus: str, audio: KnownClips) -> Iterator[list[str]]:
    """The items that are still the same spans, of each shard whose files have the same dates."""
    downloaded = results.glob(f"work/clips/{corpus}.json")
    for listing in sorted([*results.glob(f"specs/clips/{corpus}/*.json"), *downloaded]):
        shard = json.loads(listing.read_bytes())
        clips = {item: [Span(*span) for span in spans] for item, spans in shard["clips"].items()}
        stamps = (
            json.dumps([_stamp(span.path) for spans in clips.values() for span in spans]) + "\n"
        )
        if shard.get("stamps") in (None, digest(stamps)):
            yield [item for item, spans in clips.items() if audio.clips.get(item) == spans]


def _stamp(path: str) -> list[int] | None:
    if not os.path.exists(path):
        return None
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns, os.access(path, os.R_OK)]
