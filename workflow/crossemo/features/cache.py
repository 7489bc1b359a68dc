"""Features by each clip's content and the set's definition, for any number of studies at once.

A job adds one file and changes none, so the cache needs no lock and suits network file systems.
"""

import json
import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np

from crossemo.atomic import write_text
from crossemo.audio.identity import KnownClips
from crossemo.errors import InputError
from crossemo.features.extractor import Extractor
from crossemo.progress import Progress
from crossemo.provenance import digest
from crossemo.storage import Matrix, read_blocks, write_blocks


@dataclass
class Found:
    """Each clip's rows, by its key."""

    blocks: dict[str, np.ndarray] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    precisions: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class FeatureCache:
    root: Path
    extractor: Extractor

    @property
    def folder(self) -> Path:
        return self.root / "features" / self.extractor.definition

    @property
    def is_probed(self) -> bool:
        """Whether it is known, without any extraction, which of its files today's code matches."""
        return self._probe_file.is_file()

    @cached_property
    def probe(self) -> list[float]:
        if not self.is_probed:
            write_text(self._probe_file, json.dumps(self.extractor.probe()))
        return list(json.loads(self._probe_file.read_bytes()))

    def find(self, keys: Collection[str]) -> Found:
        found, wanted = Found(), set(keys)
        for file in sorted(self.folder.glob("[!.]*.arrow")):
            # One that was cleared meanwhile, or is damaged, holds nothing.
            with suppress(OSError, ValueError):
                blocks, about = read_blocks(file, wanted)
                if blocks and self.extractor.agree(about["probe"], self.probe):
                    found.blocks |= blocks
                    found.names = about["names"]
                    found.precisions |= set(about["precisions"])
                    wanted -= blocks.keys()
        return found

    def add(
        self, blocks: Mapping[str, np.ndarray], names: list[str], precisions: list[str]
    ) -> None:
        if blocks:
            about = {"names": names, "probe": self.probe, "precisions": precisions}
            name = digest(json.dumps([sorted(blocks), self.probe]))
            write_blocks(self.folder / f"{name}.arrow", blocks, about)

    def fill(self, audio: KnownClips, items: Collection[str]) -> Found:
        """Extract what is lacking of these items, and return all that they have."""
        wanted = {audio.keys[item]: item for item in items}
        found = self.find(wanted)
        if not (lacking := [item for key, item in wanted.items() if key not in found.blocks]):
            return found
        progress = Progress()
        with audio.only(lacking).unchanged() as clips:
            matrix = self.extractor.extract(
                clips, audio.keys, lambda _: progress.advance(1 / len(lacking))
            )
        precision = self.extractor.call("precision_used")
        self.add(blocks_of(matrix, audio.keys), matrix.names, [precision] if precision else [])
        return self.find(wanted)

    @property
    def _probe_file(self) -> Path:
        return self.folder / f"probe-{self.extractor.code}.json"


def require_writable(root: Path) -> None:
    """It makes no folder, since a dry run must leave none."""
    nearest = next(one for one in (root, *root.absolute().parents) if os.path.exists(one))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        raise InputError(
            f"the cache {root} cannot be written; name another folder under `cache` in the config"
        )


def blocks_of(matrix: Matrix, keys: Mapping[str, str]) -> dict[str, np.ndarray]:
    """The rows of those items that have a key. Each frame of an item is a row."""
    blocks, start = {}, 0
    for item, repeats in groupby(matrix.items):
        stop = start + sum(1 for _ in repeats)
        if item in keys:
            blocks[keys[item]] = matrix.values[start:stop]
        start = stop
    return blocks
