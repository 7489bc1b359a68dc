"""Predicts a corpus's held-out items with every system, from sums of the perspectives' kernels."""

from pathlib import Path
from typing import ClassVar

from crossemo.fusion.costs import fusing_cost
from crossemo.fusion.settings import SvrSettings
from crossemo.fusion.systems import SPACES
from crossemo.planning.fusion import Fusion, size_of
from crossemo.planning.jobs import Input, Job, Needs, Unnamed
from crossemo.planning.study import Study
from crossemo.scripts import fit_mixture, select_features, withhold_ratings

PREDICTIONS = "predictions.parquet"


class FuseKernels(Job):
    experiment: Unnamed[str]
    corpus: str
    vectors: dict[str, fit_mixture.Vectors]
    training: Input
    selections: dict[str, Input]
    svr: SvrSettings
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        from crossemo.fusion.prediction import write_systems

        spaces = {kind: one.open() for kind, one in self.vectors.items()}
        chosen = {name: folder.path for name, folder in self.selections.items()}
        write_systems(out / PREDICTIONS, self.corpus, spaces, self.training.path, chosen, self.svr)

    def needs(self, study: Study) -> Needs:
        return Needs(*fusing_cost(size_of(study, study.fusion[self.experiment], self.corpus)))


def predictions(study: Study, fusion: Fusion, corpus: str) -> Input:
    job = FuseKernels(
        title=corpus,
        experiment=fusion.name,
        corpus=corpus,
        vectors={kind: fit_mixture.vectors(study, fusion, corpus, kind) for kind in SPACES},
        training=withhold_ratings.training(study, fusion, corpus),
        selections=select_features.folders(study, fusion, corpus),
        svr=fusion.settings.svr,
    )
    return study.add(job).file(PREDICTIONS)
