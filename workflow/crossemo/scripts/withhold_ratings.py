"""Writes each fold's training ratings. Whatever predicts reads these, and not the label table."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from crossemo.fusion.checks import check_corpus
from crossemo.fusion.joining import take
from crossemo.planning.fusion import Fusion, searches
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, read_corpus
from crossemo.storage import read_columns, write_columns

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
        assigned = read_columns(self.folds.path)
        labels = read_corpus.read_joined([self.labels], assigned["item"])
        folds = assigned["fold"].tolist()
        check_corpus(
            self.corpus, labels, folds, self.dimensions, self.inner_search, self.neighbours
        )
        used = np.unique(folds)
        fold, rows = np.nonzero(used[:, None] != folds)
        table = {name: labels[name] for name in ("item", "group", *self.dimensions)}
        write_columns(out / TRAINING, {"fold": used[fold], **take(table, rows)})


@cache
def training(study: Study, fusion: Fusion, corpus: str) -> Input:
    job = WithholdRatings(
        title=corpus,
        corpus=corpus,
        labels=read_corpus.labels(study, corpus),
        folds=assign_folds.folds(study, fusion, corpus),
        dimensions=list(fusion.settings.dimensions),
        inner_search=fusion.settings.protocol == "nested" and searches(fusion),
        neighbours=fusion.settings.neighbours,
    )
    return study.add(job).file(TRAINING)
