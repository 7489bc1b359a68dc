"""Fits all the models of one training side: a corpus, a pool, or the folds of a corpus."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.cross_corpus.fits import Side, target_sample, train_side
from crossemo.cross_corpus.ranking import write_ranking
from crossemo.cross_corpus.splits import given_split
from crossemo.cross_corpus.training import Source
from crossemo.dimensions import EMOTION
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec, Unnamed
from crossemo.planning.study import Experiment, Study
from crossemo.scoring.systems import FULL_SHARE
from crossemo.scripts import check_audio, merge_features, name_goals, read_corpus
from crossemo.storage import read_matrix

RANKING = "ranking.parquet"
# One model for each category, of which corpora share up to about so many; and folds in a column.
USUAL_CATEGORIES, USUAL_FOLDS = 7, 10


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
    # Without labels, for a selector that looks at the test audio.
    target: Rows | None
    # What else decides the learner's fit, by its own account.
    learner: str | None
    dimensions: Unnamed[list[str]]
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        goals = name_goals.read_goals(self.goals)
        sources = [rows.source(self.side.split) for rows in self.corpora]
        target = target_sample(self.target.source(self.side.split)) if self.target else None
        train_side(out, self.side, sources, goals, target)
        if len(sources) == 1 and self.side.folds is None:
            write_ranking(out / RANKING, sources[0], goals)

    def needs(self, study: Study) -> Needs:
        side, names = self.side, [rows.corpus for rows in self.corpora]
        sizes, items = (
            [study.matrix_mb(self.features, n) for n in names],
            sum(study.corpora[n].items for n in names),
        )
        width = round(sum(sizes) / items / 4e-6)
        costs = [
            side.fitting.methods["learner"].cost(items * p / 100, width) for p in side.percents
        ]
        folds = USUAL_FOLDS if isinstance(side.folds, str) else side.folds or 1
        goals = sum(USUAL_CATEGORIES if one == EMOTION else 1 for one in self.dimensions)
        # The kept rows beside one corpus's file, a selector's copy of that, or the solver's own.
        kept = sum(sizes) * max(side.percents) / 100
        largest = max(
            sizes + [study.matrix_mb(self.features, one.corpus) for one in [self.target] if one]
        )
        memory = max(kept + largest + costs[-1].megabytes, 3 * largest)
        seconds = sum(one.seconds + 0.01 * kept for one in costs) * goals * folds * len(side.seeds)
        return Needs(memory + 100, seconds)

    def uses(self) -> list[Path]:
        return self.side.fitting.files


def unlabelled(study: Study, experiment: Experiment, corpus: str) -> Rows:
    split = read_corpus.columns(study, corpus, [experiment.settings.split])
    matrix = merge_features.matrix(study, experiment.features, corpus)
    return Rows(corpus=corpus, matrix=matrix, tables=[read_corpus.speakers(study, corpus), *split])


@cache
def plan(
    study: Study,
    experiment: Experiment,
    corpora: tuple[str, ...],
    folds: bool = False,
    target: str | None = None,
) -> TrainModel:
    settings, features = experiment.settings, experiment.features
    learner, fitting = settings.methods["learner"], settings.fitting
    if settings.percents == [FULL_SHARE]:
        # No selector runs, so experiments that differ only in theirs share the job.
        fitting = fitting.without_selector()
    side = Side(
        fitting=fitting,
        percents=settings.percents,
        seeds=settings.seeds or [study.config.seed],
        split=settings.split,
        folds=settings.folds if folds else None,
    )
    labelled = [
        Rows(
            corpus=name,
            matrix=merge_features.matrix(study, features, name),
            tables=[
                read_corpus.labels(study, name),
                *read_corpus.columns(study, name, settings.columns),
            ],
        )
        for name in corpora
    ]
    trained = corpora[0] if len(corpora) == 1 else f"{len(corpora)}_corpora"
    return study.add(
        TrainModel(
            title=f"{features}.{trained}",
            features=features,
            side=side,
            goals=name_goals.goals(study, experiment.name),
            corpora=labelled,
            target=unlabelled(study, experiment, target) if target else None,
            learner=learner.check(settings.settings_of(learner), settings.task),
            dimensions=settings.dimensions,
            after=[check_audio.passed(study)],
        )
    )
