"""Scores every fusion experiment, and makes the second paper's tables."""

from functools import cache
from pathlib import Path

from crossemo.fusion.results import Results, Target
from crossemo.fusion.settings import FusionSettings
from crossemo.planning.fusion import Fusion
from crossemo.planning.jobs import Input, Job, Spec
from crossemo.planning.study import Study
from crossemo.scripts import (
    assign_folds,
    fit_mixture,
    fuse_kernels,
    inspect_audio,
    read_corpus,
    select_features,
)
from crossemo.tables import FUSION_TABLES


class Rated(Spec):
    language: str
    selections: dict[str, Input]
    labels: Input
    folds: Input
    audio: Input
    predictions: Input

    def target(self) -> Target:
        files = (one.path for one in (self.labels, self.folds, self.audio, self.predictions))
        return Target(self.language, {n: one.path for n, one in self.selections.items()}, *files)


class Fused(Spec):
    settings: FusionSettings
    synthetic: bool
    corpora: dict[str, Rated]
    mixtures: list[Input]


class ScoreFusion(Job):
    experiments: dict[str, Fused]

    def run(self, out: Path) -> None:
        made = []
        for name, one in self.experiments.items():
            targets = {corpus: rated.target() for corpus, rated in one.corpora.items()}
            results = Results(one.settings, one.synthetic, targets, [f.path for f in one.mixtures])
            results.write_predictions(out / "predictions" / name)
            made.append(results.tables(name))
        for table in FUSION_TABLES:
            table.write(out, [row for tables in made for row in tables[table.name]])


def _fused(study: Study, fusion: Fusion) -> Fused:
    corpora = {
        corpus: Rated(
            language=study.corpora[corpus].about.language,
            selections=select_features.folders(study, fusion, corpus),
            labels=read_corpus.labels(study, corpus),
            folds=assign_folds.folds(study, fusion, corpus),
            audio=inspect_audio.audio(study, corpus),
            predictions=fuse_kernels.predictions(study, fusion, corpus),
        )
        for corpus in fusion.corpora
    }
    synthetic = any(study.corpora[corpus].about.synthetic for corpus in corpora)
    mixtures = [job.file() for job in fit_mixture.plan_all(study, fusion)]
    return Fused(settings=fusion.settings, synthetic=synthetic, corpora=corpora, mixtures=mixtures)


@cache
def plan(study: Study) -> ScoreFusion:
    experiments = {name: _fused(study, fusion) for name, fusion in study.fusion.items()}
    return study.add(ScoreFusion(title="all", experiments=experiments))
