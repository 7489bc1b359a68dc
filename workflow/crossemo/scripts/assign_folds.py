"""Deals a corpus's usable items into group-wise folds, for the fusion study."""

from pathlib import Path
from typing import ClassVar

from crossemo.fusion.checks import check_folds
from crossemo.fusion.folds import assign_folds
from crossemo.planning.fusion import Fusion, fold_count
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import inspect_audio, read_corpus
from crossemo.storage import write_columns

FOLDS = "folds.parquet"


class AssignFolds(Job):
    corpus: str
    count: int
    speakers: Input
    audio: Input
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        who = read_corpus.read_joined([self.speakers], inspect_audio.usable_items(self.audio))
        assigned = assign_folds(who["group"], self.count)
        check_folds(self.corpus, list(who["group"]), assigned, inner_search=False)
        write_columns(out / FOLDS, {"item": who["item"], "group": who["group"], "fold": assigned})


def folds(study: Study, fusion: Fusion, corpus: str) -> Input:
    job = AssignFolds(
        title=corpus,
        corpus=corpus,
        count=fold_count(study, fusion, corpus),
        speakers=read_corpus.speakers(study, corpus),
        audio=inspect_audio.audio(study, corpus),
    )
    return study.add(job).file(FOLDS)
