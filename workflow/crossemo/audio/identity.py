"""Clips, known by what their files hold and not by where they lie."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from hashlib import blake2b
from pathlib import Path
from typing import Self

from crossemo.audio.clips import Clips, Span
from crossemo.digests import file_digest, stamp_of
from crossemo.errors import InputError
from crossemo.provenance import digest
from crossemo.wording import examples


@dataclass(frozen=True)
class KnownClips:
    clips: Clips
    # By path, each file's digest when the run was planned.
    digests: Mapping[str, str]

    @cached_property
    def keys(self) -> dict[str, str]:
        """By item, a name for its audio that no move, copy or renaming changes."""
        return {
            item: blake2b(
                repr([(self.digests[span.path], *span[1:]) for span in spans]).encode(),
                digest_size=16,
            ).hexdigest()
            for item, spans in self.clips.items()
        }

    @property
    def content(self) -> str:
        return digest(json.dumps(self.keys))

    def only(self, items: Iterable[str]) -> Self:
        clips = {item: self.clips[item] for item in items}
        paths = {span.path for spans in clips.values() for span in spans}
        return type(self)(clips, {path: self.digests[path] for path in paths})

    def shard(self, place: int, shards: int) -> list[str]:
        """Equally many items each. A recording's spans stay together, to be decoded in one pass."""
        size = len(self.clips)
        return self._by_file[place * size // shards : (place + 1) * size // shards]

    @cached_property
    def _by_file(self) -> list[str]:
        return sorted(self.clips, key=lambda item: (self.clips[item][0].path, item))

    @contextmanager
    def unchanged(self) -> Iterator[Clips]:
        """The clips to read. What was made of them is void if this ends in an error."""
        stamps = {path: stamp_of(path) for path in self.digests}
        refuse_changed([path for path, known in self.digests.items() if file_digest(path) != known])
        yield self.clips
        refuse_changed([path for path, stamp in stamps.items() if stamp_of(path) != stamp])

    def write(self, path: Path) -> None:
        path.write_text(json.dumps({"clips": self.clips, "digests": self.digests}))

    @classmethod
    def read(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        clips = {item: [Span(*span) for span in spans] for item, spans in stored["clips"].items()}
        return cls(clips, stored["digests"])


def refuse_changed(paths: list[str]) -> None:
    if paths:
        raise InputError(
            f"{examples(sorted(paths))} changed or could not be read after the run had started."
            " Nothing was made from that; run again once the files are in place"
        )
