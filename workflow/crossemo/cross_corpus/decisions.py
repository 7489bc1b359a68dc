"""Labels and scores from a classifier's evidence, or from a vote among classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.dimensions import CLASSES, EMOTION
from crossemo.storage import Columns, read_columns, read_settings, rows_of, write_columns


@dataclass(frozen=True)
class Decisions:
    """Each item's place among the classes, and that class's lead over the next."""

    places: np.ndarray
    margins: np.ndarray

    def scores(self, dimension: str) -> np.ndarray:
        """Above zero for the second class. Emotion categories have no sign, so it is the lead."""
        signs = 1 if dimension == EMOTION else 2 * self.places - 1
        return np.asarray(signs * self.margins, np.float32)


# By share and dimension, and by dimension.
Decided = Mapping[tuple[int, str], Decisions]
Classes = Mapping[str, Sequence[str]]


def decide(evidence: np.ndarray) -> Decisions:
    ranked = np.sort(evidence, axis=1)
    return Decisions(evidence.argmax(axis=1), (ranked[:, -1] - ranked[:, -2]).astype(np.float32))


def ballots(member: Decisions, classes: int, voters: int) -> np.ndarray:
    """One vote per item. Confidence adds so little that it decides only ties."""
    weight = 1 + np.tanh(member.margins.astype(np.float64)) / (voters + 1)
    return np.asarray(np.eye(classes)[member.places] * weight[:, None])


def vote(members: Sequence[Decisions], classes: int) -> Decisions:
    """The majority. Its margin is about the share of voters by which it leads."""
    if len(members) == 1:
        return members[0]
    tally = np.sum([ballots(member, classes, len(members)) for member in members], axis=0)
    return decide(tally / len(members))


def prediction_columns(items: Sequence[str], decided: Decided, classes: Classes) -> Columns:
    """The table of a predictions file."""
    parts = [
        {
            "item": np.array(items, object),
            "dimension": np.full(len(items), dimension, object),
            "percent": np.full(len(items), percent),
            "label": np.array(classes[dimension], object)[decisions.places],
            "score": decisions.scores(dimension),
        }
        for (percent, dimension), decisions in decided.items()
    ]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def write_predictions(
    path: Path,
    items: Sequence[str],
    decided: Decided,
    classes: Classes,
    settings: Mapping[str, Any],
) -> None:
    emotions = {"emotions": classes[EMOTION]} if EMOTION in classes else {}
    write_columns(path, prediction_columns(items, decided, classes), {**settings, **emotions})


def read_predictions(
    path: Path, items: Sequence[str] | None = None
) -> tuple[Sequence[str], Decided, Classes]:
    """A predictions file's decisions for the named items, or for all of them."""
    table, emotions = read_columns(path), read_settings(path).get("emotions", ())
    items = list(dict.fromkeys(table["item"])) if items is None else items
    decided, classes = {}, {}
    keys = zip(table["percent"].tolist(), table["dimension"], strict=True)
    for percent, dimension in dict.fromkeys(keys):
        block = (table["percent"] == percent) & (table["dimension"] == dimension)
        rows = np.flatnonzero(block)[rows_of(items, table["item"][block])]
        classes[dimension] = emotions if dimension == EMOTION else CLASSES[dimension]
        places = rows_of(table["label"][rows], classes[dimension])
        decided[percent, dimension] = Decisions(places, abs(table["score"][rows]))
    return items, decided, classes
