"""Listens to a corpus once, for the audit."""

import json
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.audio.identity import KnownClips
from crossemo.planning.jobs import Input, Job, Needs, Place, Unnamed
from crossemo.planning.study import Study
from crossemo.provenance import digest, provenance
from crossemo.scripts import read_corpus
from crossemo.storage import read_columns, write_columns

AUDIO = "audio.parquet"


class InspectAudio(Job):
    corpus: str
    clips: Input
    # For the items of a corpus without audio, which its clips name as well.
    speakers: Unnamed[Input]
    cache: Unnamed[Path]
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("crossemo.audit.remembering",)

    def run(self, out: Path) -> None:
        from crossemo.audit.remembering import inspect_corpus

        items = read_columns(self.speakers.path)["item"].tolist()
        code = digest(json.dumps(provenance("crossemo.audit.remembering")))
        found = inspect_corpus(KnownClips.read(self.clips.path), items, self.cache / "audio" / code)
        write_columns(out / AUDIO, found)

    def needs(self, study: Study) -> Needs:
        corpus = study.corpora[self.corpus]
        return Needs(0.02 * corpus.longest_seconds + 0.006 * corpus.items, 0.002 * corpus.seconds)


@cache
def plan(study: Study, corpus: str) -> InspectAudio:
    """Its messages name paths, so it runs again when they change. Its cache spares the audio."""
    clips = read_corpus.clips(study, corpus, "paths")
    speakers = read_corpus.speakers(study, corpus)
    return study.add(
        InspectAudio(title=corpus, corpus=corpus, clips=clips, speakers=speakers, cache=study.cache)
    )


def audio(study: Study, corpus: str) -> Input:
    """For a job that reads no message."""
    job = plan(study, corpus)
    content = read_corpus.clips(study, corpus).content + json.dumps(job.provenance)
    return job.file(AUDIO, digest(content))


def usable_items(audio: Input) -> list[str]:
    found = read_columns(audio.path, ["item", "problem"])
    return [item for item, problem in zip(*found.values(), strict=True) if not problem]
