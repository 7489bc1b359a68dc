"""Makes the first paper's Table 1."""

from functools import cache
from pathlib import Path

from pydantic import JsonValue

from crossemo.planning.jobs import Input, Job
from crossemo.planning.study import Study
from crossemo.scripts import check_audio, inspect_audio, read_corpus
from crossemo.storage import read_columns
from crossemo.tables import CORPUS_TABLES
from crossemo.tables.corpora import corpus_row
from crossemo.tables.paper import PUBLISHED

FACTS = ("language", "style", "synthetic", "speakers_known")


class DescribeCorpora(Job):
    # Each one's facts, labels and audio.
    corpora: dict[str, tuple[dict[str, JsonValue], Input, Input]]

    def run(self, out: Path) -> None:
        heard = ["item", "problem", "seconds", "sample_rate"]
        rows = [
            corpus_row(name, facts, read_columns(labels.path), read_columns(audio.path, heard))
            for name, (facts, labels, audio) in self.corpora.items()
        ]
        for table in CORPUS_TABLES:
            table.write(out, rows)

    def uses(self) -> list[Path]:
        return sorted(PUBLISHED.glob("*.csv"))


@cache
def plan(study: Study) -> DescribeCorpora:
    corpora = {
        name: (
            {fact: getattr(corpus.about, fact) for fact in FACTS},
            read_corpus.labels(study, name),
            inspect_audio.audio(study, name),
        )
        for name, corpus in study.corpora.items()
    }
    return study.add(
        DescribeCorpora(title="all", corpora=corpora, after=[check_audio.passed(study)])
    )
