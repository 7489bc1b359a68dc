"""Reads the score tables back, for the figures and the report. Cells are text."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from crossemo.export import data_kind, read_csv
from crossemo.scoring.systems import POOLED, VOTE
from crossemo.statistics.measure import Measure
from crossemo.tasks import CLASSIFICATION, TASKS

Text = dict[str, str]
Rows = Sequence[Text]


@dataclass(frozen=True)
class Grid:
    """A train-by-test matrix. Pooled training and the vote come after the corpora."""

    trains: list[str]
    tests: list[str]
    cells: dict[tuple[str, str], Text]
    chance: float


def read_rows(path: Path) -> list[Text]:
    """A row of a task also has its main measure under the name `score`."""
    rows = read_csv(path)[1]
    for row in filter(lambda one: "task" in one, rows):
        name = measure_of(row).name
        row |= {f"score{end}": row.get(name + end, "") for end in ("", "_low", "_high", "_sd")}
    return rows


def measure_of(row: Text) -> Measure:
    return TASKS[row.get("task", CLASSIFICATION.name)].measure


def score_title(row: Text) -> str:
    return measure_of(row).title + " (%)" * measure_of(row).percent


def as_percent(row: Text) -> float:
    """A score on the scale of the colours."""
    return number(row["score"]) * (1 if measure_of(row).percent else 100)


def number(text: str) -> float:
    return float(text) if text else math.nan


def numbers(rows: Rows, column: str) -> list[float]:
    return [number(row[column]) for row in rows]


def where(rows: Iterable[Text], **wanted: str) -> list[Text]:
    return [row for row in rows if wanted.items() <= row.items()]


def by(rows: Iterable[Text], column: str) -> dict[str, list[Text]]:
    """Rows by a column's values, in the order that they come."""
    parts: dict[str, list[Text]] = {}
    for row in rows:
        parts.setdefault(row[column], []).append(row)
    return parts


def largest_share(rows: Rows) -> list[Text]:
    return where(rows, percent=max(by(rows, "percent"), key=int, default=""))


def any_synthetic(rows: Rows) -> bool:
    return any(row["data"] == data_kind(True) for row in rows)


def grid(pairs: Rows) -> Grid:
    """From the rows of one experiment, dimension and share."""
    trains = sorted(by(pairs, "train"), key=lambda name: (name in (POOLED, VOTE), name))
    cells = {(row["train"], row["test"]): row for row in pairs}
    return Grid(trains, sorted(by(pairs, "test")), cells, max(numbers(pairs, "chance")))


def p_text(text: str) -> str:
    p = number(text)
    return "< 0.001" if p < 0.001 else text and f"{p:.{3 if p < 0.1 else 2}f}"


def p_phrase(text: str) -> str:
    shown = p_text(text)
    return f"p {shown}" if shown.startswith("<") else f"p = {shown}"
