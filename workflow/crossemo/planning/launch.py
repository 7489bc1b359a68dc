"""From a config to a plan. Only the Snakemake driver does this."""

import importlib
import logging
import os
import pkgutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from crossemo import scripts
from crossemo.atomic import write_text
from crossemo.config import validate
from crossemo.config_file import check_spelling, with_lines
from crossemo.errors import InputError
from crossemo.planning.jobs import Input, Job
from crossemo.planning.outputs import Outputs, adoptions, audit_outputs, plan_outputs
from crossemo.planning.plan import LIGHT, Output, Plan, Planned, Rule
from crossemo.planning.results import PLANS, Results
from crossemo.planning.study import Study, open_study
from crossemo.provenance import PROJECT, digest
from crossemo.scripts import examine_corpora

logger = logging.getLogger(__name__)


def plan_run(
    config: Mapping[str, Any], config_files: Sequence[Path], cores: int | None, audits: bool
) -> Plan:
    """Without a config it is the demo's. With `audits`, no fault of an experiment stops it."""
    if not config_files and "corpora" not in config:
        config = yaml.safe_load((PROJECT / "config" / "demo.yaml").read_bytes()) | dict(config)
    try:
        for file in config_files:
            check_spelling(Path(file))
        return plan_study(open_study(validate(config), cores), audits)
    except InputError as error:
        sys.exit(f"crossemo: {with_lines(str(error), list(map(Path, config_files)))}")


def plan_study(study: Study, audits: bool = False) -> Plan:
    early_audit = examine_corpora.plan_early(study)
    outputs = Outputs() if study.refusals else plan_outputs(study)
    if refusal := "\n".join(study.refusals):
        if not audits:
            raise InputError(refusal)
        logger.warning("crossemo: only the audit can run: %s", refusal)
    results = Results(study.results, study.files)
    published = {} if study.refusals else _published(results, outputs.files)
    # A file that was moved out of a job's folder, or deleted from it, is made again if need be.
    lacking = {one.job for one in published.values() if not (one.current or one.source.exists())}
    jobs = _planned(study, lacking)
    targets = {name: _asked_by(own, published) for name, own in outputs.targets.items()}
    plan = Plan(
        results=study.results,
        forking=study.config.forking,
        rules={kind.rule(): _rule(study, kind, jobs.values()) for kind in kinds_of_job()},
        jobs=jobs,
        outputs=published,
        targets=targets,
        audit=_published(results, audit_outputs(early_audit)),
        adoptions=[str(job.folder) for job in adoptions(study)],
        refusal=refusal,
    )
    study.files.save()
    return plan


def freeze(plan: Plan) -> Path:
    """Jobs read this file, so the config may change while they wait."""
    text = plan.model_dump_json()
    if not (path := PLANS / f"{digest(text)}.json").exists():
        write_text(path, text)
    os.utime(path)
    return path


def kinds_of_job() -> list[type[Job]]:
    for script in pkgutil.iter_modules(scripts.__path__):
        importlib.import_module(f"{scripts.__name__}.{script.name}")
    return sorted(Job.__subclasses__(), key=lambda kind: kind.rule())


def _published(results: Results, files: Mapping[str, Input]) -> dict[str, Output]:
    return {
        str(results.root / path): Output(
            source=made.path,
            content=made.content,
            job=str(made.job.folder),
            current=results.is_current(path, made.content),
        )
        for path, made in files.items()
    }


def _planned(study: Study, lacking: set[str]) -> dict[str, Planned]:
    chains = dict.fromkeys(study.jobs, 0.0)
    needs = {folder: job.needs(study) for folder, job in study.jobs.items()}
    for folder, job in reversed(study.jobs.items()):
        chains[folder] += needs[folder].seconds + 1
        for earlier in job.upstream:
            chains[earlier.folder] = max(chains[earlier.folder], chains[folder])
    return {
        str(folder): Planned(
            rule=job.rule(),
            spec=job.model_dump(mode="json"),
            code=job.provenance["code"],
            upstream=list(dict.fromkeys(str(one.folder) for one in job.upstream)),
            needs=needs[folder],
            done=job.is_done() and str(folder) not in lacking,
            chain=chains[folder],
        )
        for folder, job in study.jobs.items()
    }


def _asked_by(jobs: list[Job], published: Mapping[str, Output]) -> list[str]:
    """The outputs of these jobs and of all before them; and a job itself, where it has none."""
    found = {str(job.folder): job for job in jobs}
    silent = found.keys() - {output.job for output in published.values()}
    waiting = list(found.values())
    for job in waiting:
        for earlier in job.upstream:
            if str(earlier.folder) not in found:
                found[str(earlier.folder)] = earlier
                waiting.append(earlier)
    return [path for path, output in published.items() if output.job in found] + sorted(silent)


def _rule(study: Study, kind: type[Job], jobs: Iterable[Planned]) -> Rule:
    own = [job.needs for job in jobs if job.rule == kind.rule()]
    light = all(one.megabytes <= LIGHT.megabytes and one.seconds <= LIGHT.seconds for one in own)
    local = kind.place == "login" or (kind.place == "by_size" and light)
    return Rule(str(kind.home(study.results)), local, kind.preload, kind.resources(study))
