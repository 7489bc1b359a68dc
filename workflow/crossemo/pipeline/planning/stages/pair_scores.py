"""The jobs that score the predictions of all cross-corpus experiments."""

from collections.abc import Iterator
from functools import cache

from crossemo.evaluation.scoring.systems import SINGLE
from crossemo.pipeline.planning.about import about_scoring
from crossemo.pipeline.planning.jobs import Job, Needs
from crossemo.pipeline.planning.stages import features
from crossemo.pipeline.planning.stages.audit import checks
from crossemo.pipeline.planning.stages.corpora import (
    list_labels,
)
from crossemo.pipeline.planning.stages.cross_corpus import predictions, systems_of, train_model
from crossemo.pipeline.planning.stages.experiment_inputs import (
    labels_of,
    matrix,
    scored_corpora,
    targets_of,
)
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.report.tables import SCORE_TABLES
from crossemo.report.tables.learning_curves import LEARNING_CURVES
from crossemo.report.tables.paper import PUBLISHED
from crossemo.report.tables.rows import About
from crossemo.report.tables.table import Table
from crossemo.studies.cross_corpus import costs
from crossemo.studies.cross_corpus.directions import directions


def wanted_tables(study: Study) -> list[Table]:
    settings = [experiment.settings for experiment in study.cross_corpus.values()]
    return [table for table in SCORE_TABLES if any(map(table.wanted, settings))]


@cache
def score_pairs(study: Study) -> Job:
    experiments, systems, files, ranked, described = {}, [], [], {}, []
    for name, experiment in study.cross_corpus.items():
        settings = experiment.settings
        for system, direction in systems_of(experiment):
            systems.append((name, settings.split, direction, bool(system.variant)))
            files.append(predictions(study, system, direction))
            if direction.training == SINGLE and settings.is_trained:
                ranked[name, direction.train] = _rank_items(study, experiment, direction.train)
        experiments[name] = about = About(
            experiment.corpora,
            experiment.features,
            settings.advice,
            settings.descriptors,
            settings.ranking_column,
        )
        if about.descriptors or about.column:
            described += [(experiment, corpus) for corpus in experiment.corpora]
    corpora = sorted({corpus for about in experiments.values() for corpus in about.corpora})
    blocks = (
        (study.corpora[direction.test].items, costs.block_count(system.settings, system.variant))
        for experiment in study.cross_corpus.values()
        for system, direction in systems_of(experiment)
    )
    sizes = [study.matrix_mb(experiment.features, corpus) for experiment, corpus in described]
    fitted = dict(_fits_with_epochs(study))
    return study.add(
        "score_pairs",
        {},
        inputs={
            "predictions": files,
            "labels": [list_labels(study, c, *study.target_columns(c)) for c in corpora],
            "ranking": list(ranked.values()),
            "models": list(fitted.values()),
            "matrix": [matrix(study, *pair) for pair in described],
            "described_labels": [labels_of(study, *pair) for pair in described],
            "passed": checks(study, *study.cross_corpus.values()),
        },
        params={
            "corpora": scored_corpora(study, corpora),
            "experiments": experiments,
            "systems": systems,
            "ranked": list(ranked),
            "fitted": list(fitted),
            "described": [(experiment.name, corpus) for experiment, corpus in described],
            "tables": [table.name for table in wanted_tables(study)],
            "study": about_scoring(study),
        },
        needs=Needs(*costs.scoring_cost(blocks, sizes)),
        uses=sorted(PUBLISHED.glob("*.csv")),
    )


def _fits_with_epochs(study: Study) -> Iterator[tuple[tuple[str, str, str], Job]]:
    """By experiment, training side and the test corpus, if the fit depends on that."""
    for name, experiment in study.cross_corpus.items():
        settings = experiment.settings
        for direction in directions(settings) if LEARNING_CURVES.wanted(settings) else ():
            for side in direction.sides:
                job = train_model(study, experiment, side, max(settings.percents), direction.test)
                yield (name, job.wildcards["train"], job.params["test"] or ""), job


@cache
def _rank_items(study: Study, experiment: Experiment, corpus: str) -> Job:
    size, split = study.matrix_mb(experiment.features, corpus), experiment.settings.split
    return study.add(
        "rank_items",
        {"experiment": experiment.name, "corpus": corpus},
        inputs={
            "matrix": features.matrix(study, experiment.features, corpus),
            "labels": list_labels(study, corpus, split, *experiment.settings.target_columns),
        },
        params={"targets": targets_of(study, experiment.name), "split": split},
        needs=Needs(3 * size, 0.01 * size),
    )
