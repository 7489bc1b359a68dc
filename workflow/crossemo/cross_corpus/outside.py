"""Somebody else's predictions, read into the form of our own."""

from pathlib import Path

import numpy as np

from crossemo.corpora.cells import number
from crossemo.corpora.emotions import DEFAULT_MAPPING, category
from crossemo.corpora.matching import rows_by_item
from crossemo.corpora.sheets import read_keyed
from crossemo.corpora.table import Table
from crossemo.dimensions import EMOTION
from crossemo.errors import InputError, unknown
from crossemo.storage import Columns
from crossemo.tasks import Goal, task_of
from crossemo.tasks.ratings import PREDICTION
from crossemo.tasks.task import Answers
from crossemo.wording import examples


def read_answers(
    path: Path,
    goals: list[Goal],
    labels: Columns,
    tested: np.ndarray,
    omitted: int,
    scale: tuple[float, float],
) -> list[Answers]:
    """For each goal. An item that the goal does not score needs no row."""
    table, answers = read_keyed(path, "item"), []
    items = labels["item"][tested]
    for goal in goals:
        if goal.dimension not in table.columns:
            raise InputError(
                f"{path} has no column {goal.dimension!r}, only {examples(table.headers)};"
                " `dimensions` says which are scored"
            )
        if twice := table.repeated_headers & {"item", goal.dimension}:
            raise InputError(f"{path}: two columns are headed {min(twice)!r}; rename one")
        scored = ~np.isnan(task_of(goal).targets(goal, labels)[tested])
        rows = rows_by_item(path, table.columns["item"], labels["item"], items[scored], omitted)
        kept, places = np.unique([rows[item] for item in items[scored]], return_inverse=True)
        own = table.keep(kept.tolist(), "")
        if goal.classes:
            name, said = "label", np.full(len(items), None, object)
            said[scored] = np.array(_classes(own, goal, labels), object)[places]
        else:
            name, said = PREDICTION, np.full(len(items), np.nan)
            said[scored] = _ratings(own, goal.dimension, scale)[places]
        answers.append({"item": items, name: said, "heard": np.zeros(len(items), bool)})
    return answers


def _classes(table: Table, goal: Goal, labels: Columns) -> list[str]:
    """A real category that is none of the experiment's classes is a wrong answer, not a fault."""
    known = set(goal.classes)
    if goal.dimension == EMOTION:
        known |= {*DEFAULT_MAPPING, *filter(None, labels[EMOTION])}

    def named(cell: str) -> str:
        if (name := category(cell)) not in known:
            raise ValueError(
                f"is an {unknown('class', cell, sorted(known))}" if cell else "is empty"
            )
        return name

    return table.parsed(goal.dimension, named)


def _ratings(table: Table, dimension: str, scale: tuple[float, float]) -> np.ndarray:
    """From the corpus's own scale to the common one."""

    def rating(cell: str) -> float:
        if (value := number(cell)) is None:
            raise ValueError("is empty")
        return value

    low, high = scale
    return np.asarray(1 + 4 * (np.array(table.parsed(dimension, rating)) - low) / (high - low))
