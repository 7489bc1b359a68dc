"""Reads the score tables back, for the figures and the report. Cells are text."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crossemo.export import data_kind
from crossemo.scoring.systems import POOLED, VOTE

Text = dict[str, str]
Rows = Sequence[Text]


@dataclass(frozen=True)
class Grid:
    """A train-by-test matrix. Pooled training and the vote come after the corpora."""

    trains: list[str]
    tests: list[str]
    cells: dict[tuple[str, str], Text]
    chance: float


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
