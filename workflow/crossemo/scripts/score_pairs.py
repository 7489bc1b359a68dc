"""Scores every prediction, and makes the cross-corpus tables. Here labels meet predictions."""

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.cross_corpus.costs import block_count, scoring_cost
from crossemo.cross_corpus.directions import Direction
from crossemo.cross_corpus.ranking import read_ranking
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec
from crossemo.planning.study import Experiment, Study
from crossemo.planning.variants import systems_of
from crossemo.scoring.account import accounts_of
from crossemo.scoring.cells import Cell
from crossemo.scoring.gathering import cells_in
from crossemo.scoring.systems import EXTERNAL, SINGLE
from crossemo.scoring.truth import Truth
from crossemo.scripts import (
    check_audio,
    import_predictions,
    predict_corpus,
    read_corpus,
    train_model,
)
from crossemo.storage import read_columns
from crossemo.tables import SCORE_TABLES, TABLES
from crossemo.tables.paper import PUBLISHED
from crossemo.tables.rows import About, Scores
from crossemo.tables.table import Table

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
        return cells_in(experiment, self.split, ((d, f.path) for d, f in self.files), truths)


class ScorePairs(Job):
    corpora: dict[str, Labelled]
    experiments: dict[str, tuple[About, Predicted]]
    # Each with its experiment's name: variants' predictions, single corpora's rankings, and the
    # features that a table describes.
    varied: list[tuple[str, Predicted]]
    rankings: list[tuple[str, str, Input]]
    described: list[tuple[str, train_model.Rows]]
    tables: list[str]
    seed: int
    place: ClassVar[Place] = "node"

    def run(self, out: Path) -> None:
        from crossemo.cross_corpus.prediction import read_predictions

        truths = {name: one.truth() for name, one in self.corpora.items()}
        own = [(name, one) for name, (_, one) in self.experiments.items()]
        files = {(name, d.train, d.test): file.path for name, one in own for d, file in one.files}
        scores = Scores(
            cells=[cell for name, one in own for cell in one.cells(name, truths)],
            varied=[cell for name, one in self.varied for cell in one.cells(name, truths)],
            experiments={name: about for name, (about, _) in self.experiments.items()},
            truths=truths,
            rankings={(name, corpus): read_ranking(f.path) for name, corpus, f in self.rankings},
            sources={(name, rows.corpus): rows.source(None) for name, rows in self.described},
            predictions=lambda name, train, test: read_predictions(files[name, train, test]),
            seed=self.seed,
        )
        for name in self.tables:
            TABLES[name].write(out, scores, scores.tasks)
        (out / ACCOUNTS).write_text(json.dumps(accounts_of([*scores.cells, *scores.varied])))

    def needs(self, study: Study) -> Needs:
        blocks = (
            (study.corpora[direction.test].items, block_count(own.settings, own.variant))
            for experiment in study.cross_corpus.values()
            for own, direction in systems_of(study, experiment)
        )
        sizes = [
            study.matrix_mb(study.cross_corpus[n].features, r.corpus) for n, r in self.described
        ]
        return Needs(*scoring_cost(blocks, sizes))

    def uses(self) -> list[Path]:
        return sorted(PUBLISHED.glob("*.csv"))


def labelled(study: Study, corpus: str) -> Labelled:
    about = study.corpora[corpus].about
    labels = read_corpus.labels(study, corpus)
    return Labelled(labels=labels, synthetic=about.synthetic, speakers_known=about.speakers_known)


def predictions_of(study: Study, experiment: Experiment, direction: Direction) -> Input:
    file = f"{direction.train}.parquet"
    if direction.training == EXTERNAL:
        return import_predictions.plan(study, experiment, direction.test).file(file)
    only = direction.training if experiment.variant else None
    return predict_corpus.plan(study, experiment, direction.test, only).file(file)


def wanted_tables(study: Study) -> list[Table]:
    experiments = study.cross_corpus.values()
    return [
        table for table in SCORE_TABLES if any(table.wanted(one.settings) for one in experiments)
    ]


@cache
def plan(study: Study) -> ScorePairs:
    experiments, varied, rankings, described = {}, [], [], []
    for name, experiment in study.cross_corpus.items():
        settings, files = experiment.settings, []
        for own, one in systems_of(study, experiment):
            file = one, predictions_of(study, own, one)
            if own.variant:
                varied.append((name, Predicted(split=settings.split, files=[file])))
                continue
            files.append(file)
            if one.training == SINGLE:
                [job] = predict_corpus.trained_for(study, experiment, one)
                rankings.append((name, one.train, job.file(train_model.RANKING)))
        about = About(
            experiment.corpora,
            experiment.features,
            settings.advice,
            settings.descriptors,
            settings.ranking_column,
        )
        experiments[name] = about, Predicted(split=settings.split, files=files)
        for corpus in experiment.corpora if about.descriptors or about.column else ():
            described.append((name, train_model.rows_of(study, experiment, corpus, labelled=True)))
    corpora = sorted({corpus for one in study.cross_corpus.values() for corpus in one.corpora})
    return study.add(
        ScorePairs(
            title="all",
            corpora={corpus: labelled(study, corpus) for corpus in corpora},
            experiments=experiments,
            varied=varied,
            rankings=list({one[:2]: one for one in rankings}.values()),
            described=described,
            tables=[table.name for table in wanted_tables(study)],
            seed=study.config.seed,
            after=[check_audio.passed(study)],
        )
    )
