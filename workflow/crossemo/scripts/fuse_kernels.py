"""Predicts every held-out item with one system, from the sum of its perspectives' kernels."""

from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from crossemo.fusion.joining import partly_rated, stacked, where
from crossemo.fusion.settings import SvrSettings
from crossemo.fusion.systems import SYSTEMS
from crossemo.planning.fusion import Fusion, kernel_needs
from crossemo.planning.jobs import Input, Job, Needs, Spec, Unnamed
from crossemo.planning.study import Study
from crossemo.scripts import fit_mixture, select_features, withhold_ratings
from crossemo.storage import read_columns, write_columns

PREDICTIONS = "predictions.parquet"


class Target(Spec):
    vectors: fit_mixture.Vectors
    training: Input
    selections: list[Input]


class FuseKernels(Job):
    experiment: Unnamed[str]
    corpora: dict[str, Target]
    averaged: bool
    dimensions: list[str]
    protocol: str
    svr: SvrSettings
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        from crossemo.fusion.prediction import predict_withheld

        parts = []
        for corpus, given in self.corpora.items():
            known, chosen = (
                read_columns(given.training.path),
                [read_columns(one.path) for one in given.selections],
            )
            for fold in np.unique(known["fold"]).tolist():
                own = given.vectors.of(fold, corpus)
                for dimension in self.dimensions:
                    target = partly_rated(own, where(known, fold=fold), dimension)
                    masks = [
                        where(one, dimension=dimension, fold=fold)["selected"] for one in chosen
                    ]
                    predicted = predict_withheld(
                        target, masks, self.averaged, self.svr.model_dump()
                    )
                    items = np.array(own.items, object)[np.isnan(target.ratings)]
                    parts.append(
                        {"corpus": corpus, "item": items, "dimension": dimension, "fold": fold}
                        | {"prediction": predicted, "protocol": self.protocol}
                    )
        write_columns(
            out / PREDICTIONS, stacked(parts, list(parts[0])), {"svr": self.svr.model_dump()}
        )

    def needs(self, study: Study) -> Needs:
        each = [kernel_needs(study, study.fusion[self.experiment], one, 1) for one in self.corpora]
        return Needs(max(one.megabytes for one in each), sum(one.seconds for one in each))


@cache
def plan(study: Study, fusion: Fusion, name: str) -> FuseKernels:
    system, settings = SYSTEMS[name], fusion.settings
    corpora = {
        corpus: Target(
            vectors=fit_mixture.vectors(study, fusion, corpus, system.mixture),
            training=withhold_ratings.training(study, fusion, corpus),
            selections=[
                select_features.plan(study, fusion, corpus, one).file(select_features.SELECTION)
                for one in system.perspectives
            ],
        )
        for corpus in fusion.corpora
    }
    job = FuseKernels(
        title=name,
        experiment=fusion.name,
        corpora=corpora,
        averaged=system.averaged,
        dimensions=list(settings.dimensions),
        protocol=settings.protocol,
        svr=settings.svr,
    )
    return study.add(job)
