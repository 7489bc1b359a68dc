"""Writes the report and its summary, the LaTeX tables, the resolved config and the checksums."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar

from crossemo.atomic import write_text
from crossemo.audio.identity import KnownClips
from crossemo.planning.jobs import Input, Job, Place
from crossemo.planning.study import Study
from crossemo.provenance import LIBRARY
from crossemo.report.about import about_study
from crossemo.scripts import read_corpus, score_pairs


class WriteReport(Job):
    about: dict[str, Any]
    tables: dict[str, Input]
    # The SVG files, by their names below figures/.
    figures: dict[str, Input]
    facts: dict[str, Input]
    # Of the corpora that have audio.
    clips: dict[str, Input]
    accounts: Input | None
    place: ClassVar[Place] = "login"

    def run(self, out: Path) -> None:
        from crossemo.report.assembly import report_files

        about = self.about | {
            "facts": {name: read_corpus.read_facts(file) for name, file in self.facts.items()},
            "accounts": json.loads(self.accounts.path.read_bytes()) if self.accounts else {},
        }
        tables, figures = ({n: f.path for n, f in x.items()} for x in (self.tables, self.figures))
        audio = {name: KnownClips.read(file.path) for name, file in self.clips.items()}
        for name, text in report_files(about, tables, figures, audio):
            write_text(out / name, text)

    def uses(self) -> list[Path]:
        return sorted((LIBRARY / "report" / "templates").glob("[!.]*"))


def plan(study: Study, tables: Mapping[str, Input], figures: Mapping[str, Input]) -> WriteReport:
    heard = [n for n, one in study.corpora.items() if not one.listing or one.listing.audio.clips]
    job = WriteReport(
        title="all",
        about=about_study(study),
        tables=dict(tables),
        figures={name[:-4]: one for name, one in figures.items() if name.endswith(".svg")},
        facts={name: read_corpus.facts(study, name) for name in study.corpora},
        clips={name: read_corpus.clips(study, name, "paths") for name in heard},
        accounts=score_pairs.plan(study).file(score_pairs.ACCOUNTS) if study.cross_corpus else None,
    )
    return study.add(job)
