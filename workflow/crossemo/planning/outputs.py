"""Every file that users find under results/, the job behind it, and the targets that ask for it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from crossemo.fusion.systems import SYSTEMS
from crossemo.planning.jobs import Input, Job
from crossemo.planning.results import (
    AUDIT_SUMMARY,
    CONFIG,
    LATEX,
    REPORT,
    SUMMARY,
    checksums_path,
    features_path,
)
from crossemo.planning.study import Experiment, Study
from crossemo.planning.variants import degradation_of, systems_of
from crossemo.scripts import (
    adopt_features,
    build_model,
    check_audio,
    describe_corpora,
    examine_corpora,
    fit_mixture,
    merge_features,
    plot_figures,
    read_corpus,
    score_fusion,
    score_pairs,
    select_features,
    write_report,
)
from crossemo.tables import AUDIT_TABLES, CORPUS_TABLES, FUSION_TABLES
from crossemo.tables.advice import ADVICE
from crossemo.tables.table import Table

TARGETS = (
    *("corpora", "features", "predictions", "mixtures", "perspectives", "fusion"),
    *("tables", "figures", "advice", "models", "report"),
)


@dataclass
class Outputs:
    """Paths are below the results folder. A target asks for some jobs, and for all before them."""

    files: dict[str, Input] = field(default_factory=dict)
    targets: dict[str, list[Job]] = field(default_factory=lambda: {one: [] for one in TARGETS})

    def add(self, path: str, job: Job, name: str, *targets: str) -> None:
        self.files[path] = job.file(name)
        for target in targets:
            self.targets[target].append(job)


def table_path(table: Table, ending: str = ".csv") -> str:
    return f"tables/{table.name}{ending}"


def audit_outputs(job: Job) -> dict[str, Input]:
    tables = {table_path(table): job.file(table.file) for table in AUDIT_TABLES}
    return tables | {AUDIT_SUMMARY: job.file(AUDIT_SUMMARY)}


def plan_outputs(study: Study) -> Outputs:
    outputs = Outputs()
    for name in study.corpora:
        outputs.files[f"labels/{name}.parquet"] = read_corpus.labels(study, name)
        outputs.targets["corpora"].append(read_corpus.plan(study, name))
    for experiment in study.experiments:
        with study.planning(experiment.name):
            for corpus in experiment.corpora if experiment.features else ():
                job = merge_features.plan(study, experiment.features, corpus, None)
                outputs.add(
                    features_path(experiment.features, corpus),
                    job,
                    merge_features.PUBLIC,
                    "features",
                )
            (_add_fusion if experiment.name in study.fusion else _add_cross_corpus)(
                outputs, study, experiment
            )
    if not study.refusals:
        _add_report(outputs, study)
    return outputs


def adoptions(study: Study) -> list[Job]:
    """These read stored features that a run is about to replace."""
    return [job for job in study.jobs.values() if isinstance(job, adopt_features.AdoptFeatures)]


def _add_cross_corpus(outputs: Outputs, study: Study, experiment: Experiment) -> None:
    name = experiment.name
    for own, direction in systems_of(study, experiment):
        made, variant = score_pairs.predictions_of(study, own, direction), own.variant
        path = f"predictions/{name}/{direction.train}/{direction.test}"
        path += f"/{variant.file}.parquet" if variant else ".parquet"
        outputs.add(path, made.job, made.path.name, "predictions")
        if under := degradation_of(study, own):
            degraded = merge_features.plan(study, own.features, direction.test, under)
            outputs.targets["features"].append(degraded)
    for dimension in experiment.settings.dimensions if experiment.features else ():
        outputs.add(
            f"models/{name}/{dimension}", build_model.plan(study, name), dimension, "models"
        )


def _add_fusion(outputs: Outputs, study: Study, experiment: Experiment) -> None:
    outputs.targets["mixtures"] += fit_mixture.plan_all(study, experiment)
    outputs.targets["perspectives"] += select_features.plan_all(study, experiment)


def _tables(study: Study) -> Iterator[tuple[Table, Job]]:
    yield from ((table, describe_corpora.plan(study)) for table in CORPUS_TABLES)
    scores = score_pairs.plan(study) if study.cross_corpus else None
    audit = examine_corpora.plan(study, scores, check_audio.passed(study))
    yield from ((table, audit) for table in AUDIT_TABLES)
    if scores:
        yield from ((table, scores) for table in score_pairs.wanted_tables(study))
    if study.fusion:
        yield from ((table, score_fusion.plan(study)) for table in FUSION_TABLES)


def _add_report(outputs: Outputs, study: Study) -> None:
    for path in (f"predictions/{name}/{one}.parquet" for name in study.fusion for one in SYSTEMS):
        outputs.add(path, score_fusion.plan(study), path)
    made = list(_tables(study))
    for table, job in made:
        outputs.add(table_path(table), job, table.file, "tables", *["advice"] * (table is ADVICE))
        if table in AUDIT_TABLES:
            outputs.files |= audit_outputs(job)
    tables, figures = {table.name: job.file(table.file) for table, job in made}, {}
    for job in plot_figures.plan_all(study, tables):
        for file in job.files:
            targets = ["figures", *["fusion"] * (job.experiment in study.fusion)]
            outputs.add(f"figures/{file}", job, Path(file).name, *targets)
            figures[file] = job.file(Path(file).name)
    report = write_report.plan(study, tables, figures)
    paths = [*(table_path(table, ".tex") for table, _ in made), *map(checksums_path, report.clips)]
    for path in [*paths, LATEX, CONFIG, SUMMARY, REPORT]:
        outputs.add(path, report, path, "report")
