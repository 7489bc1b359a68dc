"""Answers that learn from the whole batch, and from its speakers."""

import logging
import sys
from collections.abc import Sequence

import numpy as np

from crossemo.core.digests import file_digest
from crossemo.data.audio.clips import Span
from crossemo.data.audio.identity import KnownClips
from crossemo.errors import InputError
from crossemo.evaluation.tasks.task import Answers
from crossemo.inference.extraction import dataset_of
from crossemo.inference.segments import Segment
from crossemo.models.recogniser.final import Recogniser
from crossemo.models.recogniser.usage import ALONE, DESCRIPTIONS, SPEAKERS

# Fewer say next to nothing about their own mean and deviation.
LEAST_SEGMENTS_TO_ADAPT, LEAST_SEGMENTS_A_SPEAKER = 10, 5

logger = logging.getLogger(__name__)


def adapted_answers(
    model: Recogniser, mode: str, segments: Sequence[Segment], progress: bool
) -> Answers:
    batch, places = _by_content(segments)
    if (count := len(batch)) < LEAST_SEGMENTS_TO_ADAPT:
        raise InputError(
            f"adapting needs {LEAST_SEGMENTS_TO_ADAPT} files or stretches with speech, not {count}"
        )
    if not model.tells_lopsided_batches:
        logger.warning(
            "crossemo: this model cannot tell reliably whether a batch spans the classes. If most"
            " of these recordings have one class, do not adapt, or use a model of `preset: best`"
        )
    speakers = list(map(_speaker_id, batch))
    enough = all(speakers) and count >= LEAST_SEGMENTS_A_SPEAKER * len(set(speakers))
    mode = SPEAKERS if enough and SPEAKERS in model.card["modes"] else mode
    if progress:
        print(f"These answers are {DESCRIPTIONS[mode]}", file=sys.stderr)
    items = dataset_of(model, mode, batch).replace(speakers=np.array(speakers))
    answers = model.answers(mode, items, dataset_of(model, ALONE, batch))
    return {name: column[places] for name, column in answers.items()}


def _by_content(segments: Sequence[Segment]) -> tuple[list[Segment], list[int]]:
    """Each segment once, and the place among those of each one given.

    As in the workflow, the files' contents decide the order, and their names do not.
    """
    paths = {segment.recording.path for segment in segments}
    digests = KnownClips({p: [Span(p)] for p in paths}, {p: file_digest(p) for p in paths}).keys
    keys = [
        (digests[rec.path], start, end, channel, turn.speaker, rec.path)
        for rec, turn, start, end, channel, *_ in segments
    ]
    distinct = dict(zip(keys, segments, strict=True))
    places = {key: place for place, key in enumerate(sorted(distinct))}
    return [distinct[key] for key in places], [places[key] for key in keys]


def _speaker_id(segment: Segment) -> str:
    """A diariser's `SPEAKER_00`, like a left channel, is another person in each recording."""
    recording, within = segment.recording, segment.turn.speaker or segment.channel
    return f"{recording.speaker or recording.path}\t{within}" if within else recording.speaker
