"""Every file that users find under results/, the job behind it, and the targets that ask for it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product

from crossemo.pipeline.planning.graph import check_size
from crossemo.pipeline.planning.jobs import Job
from crossemo.pipeline.planning.plan import Plan, Public
from crossemo.pipeline.planning.stages import (
    audit,
    corpora,
    cross_corpus,
    experiment_inputs,
    features,
    final_model,
    fusion,
    pair_scores,
    report,
)
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.report.files import AUDIT_SUMMARY, LATEX, WRITTEN, checksums_path
from crossemo.report.tables import AUDIT_TABLES, CORPUS_TABLES, FUSION_TABLES
from crossemo.report.tables.advice import ADVICE
from crossemo.report.tables.table import Table
from crossemo.studies.fusion.systems import SYSTEMS

TARGETS = (
    *("corpora", "features", "predictions", "mixtures", "perspectives", "fusion"),
    *("tables", "figures", "advice", "models", "report"),
)
PARTS = ("corpus_tables", "audit", "scores", "figures", "fusion", "fusion_figures", "report")


def plan_study(study: Study) -> Plan:
    experiments = study.cross_corpus.values()
    check_size(sum(2 * len(cross_corpus.systems_of(experiment)) for experiment in experiments))
    early_audit, outputs = audit.examine_corpora(study), Outputs(study)
    if not study.refusals:
        outputs.add_study()
    partition = study.config.gpu_partition
    return Plan(
        results=str(study.results),
        jobs=study.graph.jobs,
        public={} if study.refusals else outputs.public,
        parts={part: [] if study.refusals else outputs.parts[part] for part in PARTS},
        targets={name: outputs.asked_by([name]) for name in TARGETS}
        | {"all": outputs.asked_by(TARGETS), "audit": [f"{early_audit.folder}/findings"]},
        gpu_resources={"gpu": 1, "slurm_partition": partition} if partition else {"gpu": 1},
        refusal="\n".join(study.refusals),
    )


class Outputs:
    def __init__(self, study: Study) -> None:
        self.study, self.public = study, dict[str, Public]()
        self.parts, self.last_jobs = defaultdict[str, list[str]](list), defaultdict[str, list](list)
        # What a target asks for that is no public file.
        self.work = defaultdict[str, list[str]](list)

    def asked_by(self, targets: Iterable[str]) -> list[str]:
        """The public files of the targets' jobs and of all before them, and all labels."""
        keys = self.study.graph.before([job for name in targets for job in self.last_jobs[name]])
        names = [
            n for n, public in self.public.items() if public.key in keys or n.startswith("labels/")
        ]
        work = [path for name in targets for path in self.work[name]]
        return [*(str(self.study.results / name) for name in names if name != LATEX), *work]

    def add_study(self) -> None:
        study = self.study
        for corpus in study.corpora:
            labels = corpora.list_labels(study, corpus, *study.target_columns(corpus))
            self._add(f"labels/{corpus}.parquet", labels, "labels.parquet", "corpora")
        for experiment in study.experiments:
            with study.planning(experiment.name):
                self._add_features(experiment)
                is_fusion = experiment.name in study.fusion
                (self._add_fusion if is_fusion else self._add_cross_corpus)(experiment)
        if not study.refusals:
            self._add_report(self._add_tables())

    def _add(
        self, name: str, job: Job, source: str, *targets: str, checks: Iterable[Job] = ()
    ) -> None:
        self.public[name] = Public(job.key, source, tuple(check.key for check in checks))
        for target in targets:
            self.last_jobs[target].append(job)

    def _add_part(self, part: str, name: str, job: Job, source: str, *targets: str) -> None:
        self._add(name, job, source, *targets)
        self.parts[part].append(name)

    def _add_work(self, target: str, jobs: Iterable[Job], output: str) -> None:
        for job in jobs:
            self.last_jobs[target].append(job)
            self.work[target].append(f"{job.folder}/{output}")

    def _add_features(self, experiment: Experiment) -> None:
        for part, corpus in product(self.study.parts(experiment.features), experiment.corpora):
            matrix = features.matrix(self.study, part, corpus)
            name = f"features/{part}/{corpus}.parquet"
            # The user's own file may lie just there.
            if (self.study.results / name).resolve() in self.study.users_files and (
                matrix.rule == "import_features"
            ):
                self._add_work("features", [matrix], "matrix.arrow")
            else:
                self._add(name, matrix, "matrix.arrow", "features")

    def _add_cross_corpus(self, experiment: Experiment) -> None:
        study, name = self.study, experiment.name
        checks = audit.checks(study, experiment)
        for system, direction in cross_corpus.systems_of(experiment):
            job = cross_corpus.predictions(study, system, direction)
            path = f"predictions/{name}/{direction.train}/{direction.test}"
            path += f"/{system.variant.file}.parquet" if system.variant else ".parquet"
            self._add(path, job, "predictions.parquet", "predictions", checks=checks)
            if system.variant and system.variant.condition and system.features:
                degraded = experiment_inputs.matrix(study, system, direction.test)
                self._add_work("features", [degraded], "matrix.arrow")

    def _add_fusion(self, experiment: Experiment) -> None:
        fusion.check(self.study, experiment)
        self._add_work("mixtures", fusion.mixtures(self.study, experiment), "vectors")
        self._add_work(
            "perspectives", fusion.selections(self.study, experiment), "selection.parquet"
        )

    def _add_tables(self) -> dict[str, Job]:
        """Returns the job behind each table."""
        study, made = self.study, dict[str, Job]()

        def add(part: str, tables: Iterable[Table], job: Job, output: str = "tables") -> None:
            for table in tables:
                targets = ["tables", *["advice"] * (table is ADVICE)]
                self._add_part(
                    part, f"tables/{table.file}", job, f"{output}/{table.file}", *targets
                )
                made[table.name] = job

        add("corpus_tables", CORPUS_TABLES, report.describe_corpora(study))
        scores = pair_scores.score_pairs(study) if study.cross_corpus else None
        findings = audit.examine_corpora(study, scores, is_final=True)
        add("audit", AUDIT_TABLES, findings, "findings")
        self._add_part("audit", AUDIT_SUMMARY, findings, f"findings/{AUDIT_SUMMARY}")
        if scores:
            add("scores", pair_scores.wanted_tables(study), scores)
        if study.fusion:
            add("fusion", FUSION_TABLES, fused := fusion.score_fusion(study))
            for path in (
                f"predictions/{name}/{s}.parquet" for name in study.fusion for s in SYSTEMS
            ):
                self._add_part("fusion", path, fused, path)
        # After the scores, so that a job that both need goes under the experiment's own rule.
        for name, experiment in study.cross_corpus.items():
            settings = experiment.settings
            for dimension in () if settings.predictions else settings.dimensions:
                with study.planning(name):
                    job = final_model.build_model(study, experiment)
                    self._add(f"models/{name}/{dimension}", job, f"models/{dimension}", "models")
        return made

    def _add_report(self, tables: dict[str, Job]) -> None:
        study, figures = self.study, dict[str, Job]()
        for job, files in report.plot_figures(study, tables):
            is_fusion = job.params["experiment"] in study.fusion
            for file in files:
                part, targets = ("fusion_figures", ["fusion"]) if is_fusion else ("figures", [])
                source = f"figures/{file.rpartition('/')[2]}"
                self._add_part(part, f"figures/{file}", job, source, "figures", *targets)
                figures[file] = job
        page = report.write_report(study, tables, figures)
        names = [f"tables/{name}.tex" for name in tables]
        names += [
            checksums_path(name) for name, corpus in study.corpora.items() if corpus.has_audio
        ]
        for name in [*names, *WRITTEN]:
            self._add_part("report", name, page, f"report/{name}", "report")
        # Its files are not known beforehand, so it is no output. Users may keep theirs there.
        self._add(LATEX, page, f"report/{LATEX}")
