"""Writes each fold's training ratings. Whatever predicts reads these, and not the label table."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.fusion.withholding import write_training
from crossemo.planning.fusion import Fusion
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, read_corpus

TRAINING = "training.parquet"


class WithholdRatings(Job):
    corpus: str
    labels: Input
    folds: Input
    dimensions: list[str]
    inner_search: bool
    neighbours: int
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        checked = self.dimensions, self.inner_search, self.neighbours
        write_training(out / TRAINING, self.corpus, self.labels.path, self.folds.path, *checked)


@cache
def training(study: Study, fusion: Fusion, corpus: str) -> Input:
    job = WithholdRatings(
        title=corpus,
        corpus=corpus,
        labels=read_corpus.labels(study, corpus),
        folds=assign_folds.folds(study, fusion, corpus),
        dimensions=list(fusion.settings.dimensions),
        inner_search=fusion.settings.inner_search,
        neighbours=fusion.settings.neighbours,
    )
    return study.add(job).file(TRAINING)
