"""Scores every prediction, and makes the cross-corpus tables. Here labels meet predictions."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.cross_corpus.directions import Direction, directions
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec
from crossemo.planning.study import Experiment, Study
from crossemo.scoring.account import account_of
from crossemo.scoring.cells import Cell, Pair, score_pair, split
from crossemo.scoring.systems import EXTERNAL, SINGLE
from crossemo.scoring.truth import Truth
from crossemo.scripts import (
    check_audio,
    import_predictions,
    predict_corpus,
    read_corpus,
    train_model,
)
from crossemo.storage import read_columns, read_settings
from crossemo.tables import SCORE_TABLES, TABLES
from crossemo.tables.paper import PUBLISHED
from crossemo.tables.rows import About, Ranking, Scores
from crossemo.tables.table import Table
from crossemo.tasks import TASKS

ACCOUNTS = "accounts.json"


class Labelled(Spec):
    labels: Input
    synthetic: bool
    speakers_known: bool

    def truth(self) -> Truth:
        return Truth(read_columns(self.labels.path), self.synthetic, self.speakers_known)


class Predicted(Spec):
    """An experiment's predictions."""

    split: str | None
    files: list[tuple[Direction, Input]]

    def cells(self, experiment: str, truths: dict[str, Truth]) -> Iterator[Cell]:
        from crossemo.cross_corpus.prediction import read_predictions

        for (training, train, test, corpora), file in self.files:
            synthetic = any(truths[one].synthetic for one in (test, *corpora))
            names = {"experiment": experiment, "training": training, "train": train, "test": test}
            pair = Pair(**names, split=self.split, synthetic=synthetic)
            yield from score_pair(pair, read_predictions(file.path), truths[test])


class ScorePairs(Job):
    corpora: dict[str, Labelled]
    experiments: dict[str, tuple[About, Predicted]]
    # By experiment, each single training corpus's ranking.
    rankings: dict[str, dict[str, Input]]
    tables: list[str]
    seed: int
    place: ClassVar[Place] = "node"

    def run(self, out: Path) -> None:
        from crossemo.cross_corpus.prediction import read_predictions

        truths, own = (
            {name: one.truth() for name, one in self.corpora.items()},
            self.experiments.items(),
        )
        files = {
            (name, d.train, d.test): file.path for name, (_, one) in own for d, file in one.files
        }
        scores = Scores(
            cells=[cell for name, (_, one) in own for cell in one.cells(name, truths)],
            experiments={name: about for name, (about, _) in own},
            truths=truths,
            rankings={
                (name, corpus): Ranking(read_columns(file.path), read_settings(file.path))
                for name, ranked in self.rankings.items()
                for corpus, file in ranked.items()
            },
            predictions=lambda name, train, test: read_predictions(files[name, train, test]),
            seed=self.seed,
        )
        tasks = [task for task in TASKS.values() if any(c.task is task for c in scores.cells)]
        for name in self.tables:
            TABLES[name].write(out, scores, tasks)
        accounts = {
            name: account_of(cells) for name, cells in split(scores.cells, "experiment").items()
        }
        (out / ACCOUNTS).write_text(json.dumps(accounts))

    def needs(self, study: Study) -> Needs:
        answers = sum(
            (study.corpora[direction.test].items + 2000)
            * len(own.percents)
            * len(own.dimensions)
            * len(own.seeds or [0])
            for name, (_, predicted) in self.experiments.items()
            for own in [study.cross_corpus[name].settings]
            for direction, _ in predicted.files
        )
        return Needs(100 + 4e-5 * answers, 5e-6 * answers)

    def uses(self) -> list[Path]:
        return sorted(PUBLISHED.glob("*.csv"))


def labelled(study: Study, corpus: str) -> Labelled:
    about = study.corpora[corpus].about
    labels = read_corpus.labels(study, corpus)
    return Labelled(labels=labels, synthetic=about.synthetic, speakers_known=about.speakers_known)


def predictions_of(study: Study, experiment: Experiment, direction: Direction) -> Input:
    script = import_predictions if direction.training == EXTERNAL else predict_corpus
    job: Job = script.plan(study, experiment, direction.test)
    return job.file(f"{direction.train}.parquet")


def wanted_tables(study: Study) -> list[Table]:
    experiments = study.cross_corpus.values()
    return [
        table for table in SCORE_TABLES if any(table.wanted(one.settings) for one in experiments)
    ]


@cache
def plan(study: Study) -> ScorePairs:
    experiments, rankings = {}, {}
    for name, experiment in study.cross_corpus.items():
        settings, found = experiment.settings, directions(experiment.settings)
        files = [(direction, predictions_of(study, experiment, direction)) for direction in found]
        about = About(experiment.corpora, experiment.features, settings.advice)
        experiments[name] = about, Predicted(split=settings.split, files=files)
        rankings[name] = {
            one.train: predict_corpus.trained_for(study, experiment, one)[0].file(
                train_model.RANKING
            )
            for one in found
            if one.training == SINGLE
        }
    corpora = sorted({corpus for one in study.cross_corpus.values() for corpus in one.corpora})
    return study.add(
        ScorePairs(
            title="all",
            corpora={corpus: labelled(study, corpus) for corpus in corpora},
            experiments=experiments,
            rankings=rankings,
            tables=[table.name for table in wanted_tables(study)],
            seed=study.config.seed,
            after=[check_audio.passed(study)],
        )
    )
