"""Our Tables 1 and 2 beside those of Schuller, Zhang, Weninger and Rigoll (2011).

A corpus is taken to be one of the paper's by its name, in any letter case.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from crossemo.export import Row, read_csv
from crossemo.scoring.rows import TAIL, UA, Table
from crossemo.scoring.systems import FULL_SHARE

PUBLISHED = Path(__file__).parent / "published"
ERRATA = {
    "emodb": "the paper's subset of 494, of which the 535-file release has 493",
    "sal": "917 is a misprint for 913",
}
FIGURES = ("min", "max", "ua")


def published_corpora_table(ours: Iterable[Row]) -> Table:
    columns, rows = read_csv(PUBLISHED / "corpora.csv")
    published = {row["corpus"]: row for row in rows}
    both = []
    for row in ours:
        if theirs := published.get(row["corpus"].lower()):
            note = ERRATA.get(theirs["corpus"], "")
            both.append(row | {"source": "this run", "note": ""})
            both.append(
                row | theirs | {"corpus": row["corpus"], "source": "published", "note": note}
            )
    return Table((columns[0], "source", *columns[1:], "note", "data"), both)


def published_training_table(ours: Iterable[Row], corpora: Mapping[str, Sequence[str]]) -> Table:
    """`corpora` has each experiment's corpora: a mean over others is not comparable."""
    _, rows = read_csv(PUBLISHED / "training_corpora.csv")
    published = {(row["train"], row["dimension"]): row for row in rows}
    papers = {name for name, _ in published}
    both = []
    for row in ours:
        theirs = published.get((row["train"].lower(), row["dimension"]))
        if theirs and row["percent"] == FULL_SHARE:
            same = {name.lower() for name in corpora[row["experiment"]]} == papers
            note = row["note"] if same else "not comparable: the paper tested on other corpora"
            figures = {f"published_{name}": float(theirs[name]) for name in FIGURES}
            both.append(row | figures | {"note": note})
    columns = ("experiment", "dimension", "train", "min", "max", *UA)
    return Table((*columns, *(f"published_{name}" for name in FIGURES), *TAIL), both)
