"""Gathers a corpus's features from the cache: as the Parquet file, and as a matrix for jobs."""

import hashlib
from functools import cache
from pathlib import Path

import numpy as np

from crossemo.audio.conditions import Degradation
from crossemo.audio.identity import KnownClips
from crossemo.errors import InputError
from crossemo.features.file_settings import FileSet
from crossemo.features.settings import FRAMES
from crossemo.planning.jobs import Input, Job, Needs
from crossemo.planning.study import Study
from crossemo.scripts import (
    extract_features,
    import_features,
    inspect_audio,
    load_extractor,
    read_corpus,
)
from crossemo.scripts.import_features import MATRIX, PUBLIC
from crossemo.storage import write_blocks, write_features, write_in_order
from crossemo.wording import examples

__all__ = ["PUBLIC", "matrix", "plan"]


class MergeFeatures(Job):
    corpus: str
    features: load_extractor.Cached
    clips: Input
    audio: Input

    def run(self, out: Path) -> None:
        if not (items := inspect_audio.usable_items(self.audio)):
            raise InputError(
                f"corpus {self.corpus!r} has no usable audio; check its `path`, or run `audit`"
            )
        cache, audio = self.features.open(), KnownClips.read(self.clips.path)
        title = f"{self.features.name} of corpus {self.corpus!r}"
        found = cache.fill(audio, items)
        if unread := [item for item in items if audio.keys[item] not in found.blocks]:
            raise InputError(f"{title}: {examples(unread)} could not be read this time; run again")
        blocks = {item: found.blocks[audio.keys[item]] for item in items}
        if broken := [item for item in items if not np.isfinite(blocks[item]).all()]:
            raise InputError(
                f"{title}: the features of {examples(broken)} are not finite. Choose another"
                " feature set, or list these items under the corpus's `exclude`"
            )
        values = hashlib.sha256()
        for block in blocks.values():
            values.update(block.tobytes())
        about = {
            "name": self.features.name,
            "settings": cache.extractor.settings,
            "libraries": self.provenance["libraries"],
            "precisions": sorted(found.precisions),
            # By these, a copy of the file can refill a cache.
            "definition": self.features.definition,
            "probe": cache.probe,
            "clips": [audio.keys[item] for item in items if len(blocks[item])],
            "digest": values.hexdigest()[:16],
        }
        write_features(out / PUBLIC, blocks, found.names, about)
        if self.features.name == FRAMES:
            write_blocks(out / MATRIX, blocks, {"names": found.names})
        else:
            write_in_order(out / MATRIX, blocks, found.names, audio.keys, {"probe": cache.probe})

    def needs(self, study: Study) -> Needs:
        size = study.matrix_mb(self.features.name, self.corpus)
        return Needs(3.5 * size, 0.02 * size, disk=2 * size)

    def uses(self) -> list[str]:
        return self.features.modules


@cache
def plan(study: Study, features: str, corpus: str, under: Degradation | None) -> Job:
    if isinstance(study.feature_sets[features], FileSet):
        return import_features.plan(study, features, corpus)
    if (listing := study.corpora[corpus].listing) and not listing.audio.clips:
        raise InputError(
            f"corpus {corpus!r} has no column `file`, so no audio to extract {features} from"
        )
    job = MergeFeatures(
        title=f"{features}.{corpus}",
        corpus=corpus,
        features=load_extractor.cached(study, features, under),
        clips=read_corpus.clips(study, corpus),
        audio=inspect_audio.audio(study, corpus),
    )
    job.settle(study.results)
    # Only a matrix that is yet to be made is worth a look into the cache.
    shards = [] if job.is_done() else extract_features.plan_all(study, job.features, corpus)
    return study.add(job.model_copy(update={"after": shards}))


def matrix(study: Study, features: str, corpus: str, under: Degradation | None = None) -> Input:
    """The items' content decides the order of its rows, so no file's name can sway a fit."""
    return plan(study, features, corpus, under).file(MATRIX)
