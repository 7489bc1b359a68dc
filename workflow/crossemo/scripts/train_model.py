"""Fits all the models of one training side: a corpus, a pool, or the folds of a corpus."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.cross_corpus.costs import training_cost
from crossemo.cross_corpus.fits import Side, side_of, train_side
from crossemo.cross_corpus.ranking import write_ranking
from crossemo.cross_corpus.splits import given_split
from crossemo.cross_corpus.training import Source
from crossemo.cross_corpus.variants import KINDS, uses_target_labels
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec, Unnamed
from crossemo.planning.study import Experiment, Study
from crossemo.planning.variants import degradation_of
from crossemo.scripts import check_audio, merge_features, name_goals, read_corpus
from crossemo.storage import read_matrix

RANKING = "ranking.parquet"


class Rows(Spec):
    """A corpus's features, and tables of what else a job may know of its items."""

    corpus: str
    matrix: Input
    tables: list[Input]

    def source(self, split: str | None) -> Source:
        known = read_corpus.read_joined(self.tables, read_matrix(self.matrix.path).items)
        return Source(self.corpus, self.matrix.path, known, given_split(self.corpus, known, split))


class TrainModel(Job):
    features: str
    side: Side
    goals: Input
    corpora: list[Rows]
    # For a selector that looks at the test audio. It has labels only where `shots` draws from it.
    target: Rows | None
    # What else decides the learner's fit, by its own account.
    learner: str | None
    dimensions: Unnamed[list[str]]
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        goals = name_goals.read_goals(self.goals)
        sources = [rows.source(self.side.split) for rows in self.corpora]
        target = self.target.source(self.side.split) if self.target else None
        train_side(out, self.side, sources, goals, target)
        if len(sources) == 1 and not (self.side.folds or self.side.variant):
            write_ranking(out / RANKING, sources[0], goals)

    def needs(self, study: Study) -> Needs:
        sizes = [study.matrix_mb(self.features, one.corpus) for one in self.corpora]
        target = study.matrix_mb(self.features, self.target.corpus) if self.target else 0
        items = sum(study.corpora[one.corpus].items for one in self.corpora)
        return Needs(*training_cost(self.side, self.dimensions, items, sizes, target))

    def uses(self) -> list[Path]:
        return self.side.fitting.files


def rows_of(study: Study, experiment: Experiment, corpus: str, labelled: bool) -> Rows:
    settings = experiment.settings
    table = (read_corpus.labels if labelled else read_corpus.speakers)(study, corpus)
    columns = settings.columns(corpus) if labelled else [settings.split]
    tables = [table, *read_corpus.columns(study, corpus, columns)]
    under = degradation_of(study, experiment)
    matrix = merge_features.matrix(study, experiment.features, corpus, under)
    return Rows(corpus=corpus, matrix=matrix, tables=tables)


@cache
def plan(
    study: Study,
    experiment: Experiment,
    corpora: tuple[str, ...],
    folds: bool = False,
    target: str | None = None,
) -> TrainModel:
    settings, features, variant = experiment.settings, experiment.features, experiment.variant
    if variant and not KINDS[variant.kind].lessons:
        return plan(study, replace(experiment, variant=None), corpora, folds, target)
    learner, lends = settings.methods["learner"], uses_target_labels(variant)
    side = side_of(settings, study.config.seed, folds, variant)
    return study.add(
        TrainModel(
            title=f"{features}.{corpora[0] if len(corpora) == 1 else f'{len(corpora)}_corpora'}",
            features=features,
            side=side,
            goals=name_goals.goals(study, experiment.name),
            corpora=[rows_of(study, experiment, one, labelled=True) for one in corpora],
            target=rows_of(study, experiment, target, lends) if target else None,
            learner=learner.check(settings.settings_of(learner), settings.task),
            dimensions=settings.dimensions,
            after=[check_audio.passed(study)],
        )
    )
