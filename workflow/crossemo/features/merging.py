"""Joins a corpus's shards into one matrix."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from crossemo.errors import InputError
from crossemo.storage import Matrix, read_columns, read_matrix

# A block of about 130 MB. Each is a row group, and many row groups are slow to read.
BLOCK_VALUES = 2**25
MOST_ITEMS_NAMED = 20


def merge_shards(files: Sequence[Path], audio: Path, feature_set: str) -> Iterator[Matrix]:
    """The rows of exactly the items that the audit found usable, sorted by id and in blocks."""
    title = f"{feature_set} of corpus {audio.stem!r}"
    inspected = read_columns(audio, ["item", "problem"])
    items = [item for item, problem in zip(*inspected.values(), strict=True) if not problem]
    if not items:
        raise InputError(f"corpus {audio.stem!r} has no usable audio")
    shards = [read_matrix(file) for file in files]
    rows = {}
    for shard in shards:
        start = 0
        for item, repeats in groupby(shard.items):
            stop = start + sum(1 for _ in repeats)
            rows[item] = shard.values[start:stop]
            start = stop
    if unread := [item for item in items if item not in rows]:
        raise InputError(
            f"{title}: {_some(unread)} could be read for the audit but not for extraction."
            " If a disk was away, run again with `--forcerun extract_features`"
        )
    if broken := [item for item in items if not np.isfinite(rows[item]).all()]:
        raise InputError(
            f"{title}: the features of {_some(broken)} are not finite. Choose another feature"
            " set, or list these items under the corpus's `exclude`"
        )
    block: list[str] = []
    size = 0
    for count, item in enumerate(sorted(items), 1):
        block.append(item)
        size += rows[item].size
        if size >= BLOCK_VALUES or count == len(items):
            ids = [item for item in block for _ in range(len(rows[item]))]
            yield Matrix(ids, shards[0].names, np.concatenate([rows[item] for item in block]))
            block, size = [], 0


def _some(items: list[str]) -> str:
    more = len(items) - MOST_ITEMS_NAMED
    return ", ".join(items[:MOST_ITEMS_NAMED]) + (f" and {more} more" if more > 0 else "")
