"""Where each item's audio is. Labels travel separately, so a new mapping extracts nothing."""

import json
import os
import zlib
from pathlib import Path
from typing import NamedTuple

SAMPLE_RATE = 16_000


class Span(NamedTuple):
    """A file, or the part of it from `start` to `end` seconds."""

    path: str
    start: float | None = None
    end: float | None = None
    # Counted from 0. None is the mean of all channels.
    channel: int | None = None
    # Where `path` is a Parquet file with audio in its cells: the column, and the row from 0.
    column: str | None = None
    row: int | None = None


Clips = dict[str, list[Span]]


def shard_of(spans: list[Span], shards: int) -> int:
    """An item's shard. It goes by file, so that a recording's spans are decoded together."""
    return zlib.crc32(os.fsencode(spans[0].path)) % shards


def read_clips(listing: Path, shard: int | None = None) -> Clips:
    """The clips of a listing that the planner or `list_clips` wrote, or one shard of them."""
    stored = json.loads(listing.read_bytes())
    clips = {item: [Span(*span) for span in spans] for item, spans in stored["clips"].items()}
    if shard is None:
        return clips
    return {
        item: spans for item, spans in clips.items() if shard_of(spans, stored["shards"]) == shard
    }
