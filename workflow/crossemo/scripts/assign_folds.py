"""Deals a corpus's usable items into group-wise folds, for the fusion study."""

from pathlib import Path
from typing import ClassVar

from crossemo.fusion.withholding import write_folds
from crossemo.planning.fusion import Fusion, fold_count
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import inspect_audio, read_corpus

FOLDS = "folds.parquet"


class AssignFolds(Job):
    corpus: str
    count: int
    speakers: Input
    audio: Input
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        who = read_corpus.read_joined([self.speakers], inspect_audio.usable_items(self.audio))
        write_folds(out / FOLDS, self.corpus, who, self.count)


def folds(study: Study, fusion: Fusion, corpus: str) -> Input:
    job = AssignFolds(
        title=corpus,
        corpus=corpus,
        count=fold_count(study, fusion, corpus),
        speakers=read_corpus.speakers(study, corpus),
        audio=inspect_audio.audio(study, corpus),
    )
    return study.add(job).file(FOLDS)
