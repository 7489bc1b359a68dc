"""The answer for one segment, as users get it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.evaluation.tasks import Target, task_of
from crossemo.evaluation.tasks.classes import probability_column
from crossemo.evaluation.tasks.ratings import PREDICTION
from crossemo.evaluation.tasks.task import Answers
from crossemo.inference.destinations import writing
from crossemo.inference.segments import Segment


@dataclass(frozen=True)
class Prediction:
    """The answer for a file, a turn or a stretch of speech. With an `error` it has no label."""

    file: str
    label: str | None = None
    score: float | None = None
    flag: str | None = None
    error: str | None = None
    # In seconds.
    start: float | None = None
    end: float | None = None
    # By class.
    probabilities: Mapping[str, float] = field(default_factory=dict, hash=False)
    channel: str | None = None
    speaker: str | None = None

    @property
    def lane(self) -> str:
        """Who speaks, as far as that is known."""
        return " ".join(filter(None, [self.speaker, self.channel]))


def prediction_of(segment: Segment, answer: Mapping[str, Any]) -> Prediction:
    fault = segment.fault
    return Prediction(
        segment.recording.name,
        error=f"{fault.finding}: {fault.detail}" if fault else None,
        start=segment.start,
        end=segment.end,
        channel=segment.channel or None,
        speaker=segment.turn.speaker or segment.recording.speaker or None,
        **answer,
    )


def answer_at(classes: Sequence[str], answers: Answers, row: int) -> dict[str, Any]:
    return {
        "label": answers["label"][row] if classes else None,
        "score": float(answers["score" if classes else PREDICTION][row]),
        "probabilities": {c: float(answers[probability_column(c)][row]) for c in classes},
    }


def mean_prediction(target: Target, members: Sequence[Prediction]) -> Prediction:
    """Of an ensemble's answers for one segment. Any member's error or flag is the ensemble's."""
    if failed := [member for member in members if member.error]:
        return failed[0]
    if len(members) == 1:
        return members[0]
    columns = [
        {PREDICTION: np.array([member.score])}
        | {probability_column(c): np.array([member.probabilities[c]]) for c in target.classes}
        for member in members
    ]
    flag = next((member.flag for member in members if member.flag), None)
    mean = answer_at(target.classes, task_of(target).mean(target, columns), 0)
    return replace(members[0], flag=flag, **mean)


def save_embeddings(
    path: Path, answers: list[Prediction], features: np.ndarray, names: list[str]
) -> None:
    """A row for each answer that has no error."""
    from crossemo.core.storage import write_columns

    rows = [vars(answer) for answer in answers if not answer.error]
    columns = {key: [row[key] for row in rows] for key in ("start", "end", "channel", "speaker")}
    files = [row["file"].encode(errors="replace").decode() for row in rows]
    with writing(path) as partial:
        write_columns(
            partial, {"file": files} | columns | dict(zip(names, features.T, strict=True))
        )
