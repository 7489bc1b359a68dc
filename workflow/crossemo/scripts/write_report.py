"""Writes the report, its summary, and each table as LaTeX."""

import json
import platform
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

import yaml

from crossemo.features.file_settings import FileSet
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.results import REPORT, SUMMARY
from crossemo.planning.study import Study
from crossemo.provenance import LIBRARY
from crossemo.scripts import read_corpus, score_pairs

# These say where and how a run works, and change nothing that it finds.
NOT_REPORTED = {"cache", "results", "forking", "gpus", "gpu_partition"}


class WriteReport(Job):
    # The resolved config, and what is known of its corpora, features and libraries.
    about: dict[str, Any]
    tables: dict[str, Input]
    # By their names below figures/.
    figures: dict[str, Input]
    facts: dict[str, Input]
    accounts: Input | None
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        from crossemo.report.headline import summary
        from crossemo.report.latex import latex
        from crossemo.report.page import render, show_tables
        from crossemo.report.reading import Outcome, read_tables

        about = self.about | {
            "facts": {name: read_corpus.read_facts(file) for name, file in self.facts.items()},
            "accounts": json.loads(self.accounts.path.read_bytes()) if self.accounts else {},
        }
        about["config_text"] = yaml.safe_dump(
            about["config"], allow_unicode=True, default_flow_style=None
        )
        outcome = Outcome(read_tables({n: file.path for n, file in self.tables.items()}), about)
        shown, figures = list(show_tables(outcome)), {n: f.path for n, f in self.figures.items()}
        texts = {REPORT: render(outcome, shown, figures), SUMMARY: summary(outcome)}
        texts |= {
            f"{table}.tex": latex([x for one in shown if one.table == table for x in one.layouts])
            for table in self.tables
        }
        for name, text in texts.items():
            (out / name).write_text(text, encoding="utf-8", newline="")

    def uses(self) -> list[Path]:
        return sorted((LIBRARY / "report" / "templates").glob("[!.]*"))


def plan(study: Study, tables: Mapping[str, Input], figures: Mapping[str, Input]) -> WriteReport:
    config = study.config.model_dump(mode="json", exclude_none=True, exclude=NOT_REPORTED)
    credits = ("title", "citation", "licence", "synthetic", "speakers_known")
    about = {
        "config": config
        | {
            "corpora": {name: config["corpora"][name] for name in study.corpora},
            "experiments": {
                one.name: one.settings.model_dump(mode="json", exclude_none=True)
                for one in study.experiments
            },
        },
        "corpora": {
            name: {key: getattr(one.about, key) for key in credits}
            for name, one in study.corpora.items()
        },
        "features": {one.name: one.features for one in study.experiments},
        "feature_sets": {
            name: {"citation": one.citation, "licence": one.licence, "sentence": one.sentence}
            | {"extracted": not isinstance(one, FileSet)}
            for name, one in sorted(study.feature_sets.items())
        },
        "searched": {name: one.settings.searches for name, one in study.fusion.items()},
        "versions": _versions(study),
    }
    job = WriteReport(
        title="all",
        about=about,
        tables=dict(tables),
        figures={
            name.removesuffix(".svg"): one for name, one in figures.items() if name.endswith(".svg")
        },
        facts={name: read_corpus.facts(study, name) for name in study.corpora},
        accounts=score_pairs.plan(study).file(score_pairs.ACCOUNTS) if study.cross_corpus else None,
    )
    return study.add(job)


def _versions(study: Study) -> dict[str, str]:
    used = {
        name: one
        for job in study.jobs.values()
        for name, one in job.provenance["libraries"].items()
    }
    named = [name for one in study.feature_sets.values() for name in getattr(one, "libraries", ())]
    used |= {name: metadata.version(name) for name in ("snakemake", "pyarrow", *named)}
    own = next(iter(metadata.distributions(name="crossemo")), None)
    used |= {
        "python": platform.python_version(),
        "crossemo": own.version if own else "(not installed)",
    }
    return {name: version for name, version in sorted(used.items()) if version}
