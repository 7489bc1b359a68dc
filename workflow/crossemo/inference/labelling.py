"""Labels new recordings with a final model."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from crossemo.core.export import data_kind
from crossemo.errors import InputError
from crossemo.evaluation.tasks.task import Answers
from crossemo.inference.adaptation import adapted_answers
from crossemo.inference.destinations import check_destination
from crossemo.inference.extraction import Extracted, dataset_of, extract_recordings
from crossemo.inference.inputs import Place, Recording, Sound, Turn, recordings_of, with_turns
from crossemo.inference.prediction import (
    Prediction,
    answer_at,
    mean_prediction,
    prediction_of,
    save_embeddings,
)
from crossemo.inference.priors import priors_for
from crossemo.inference.segments import Cutting, Segment
from crossemo.models.calibration import with_priors
from crossemo.models.dataset import Dataset
from crossemo.models.recogniser.final import Recogniser
from crossemo.models.recogniser.members import load_members
from crossemo.models.recogniser.novelty import novelty
from crossemo.models.recogniser.usage import ALONE, BATCH, DESCRIPTIONS, SPEAKERS

# Turns often overlap a little as one speaker takes over.
MOST_OVERLAP = 0.25


def predict(
    model: Place,
    audio: Sound | Iterable[Sound],
    *,
    rate: float | None = None,
    turns: Place | Iterable[Place] | None = None,
    adapt: bool = False,
    speaker: str | Iterable[object] | None = None,
    examples: Place | Mapping[Any, Any] | None = None,
    priors: str | Mapping[str, float] | None = None,
    whole: bool = False,
    assume_speech: bool = False,
    embeddings: Place | None = None,
    jobs: int | None = None,
    progress: bool = False,
    trust: Collection[str] = (),
    on_answers: Callable[[list[Prediction]], object] = lambda answers: None,
) -> list[Prediction]:
    """Label files, the audio files below folders, and arrays at `rate`, in the order given.

    A recording over 30 s, or with a voice on each channel, gets an answer for each stretch of
    speech, unless `whole` is set. `turns` names files that say who speaks when, and each turn then
    gets its answer. Audio without speech gets an `error`, unless `assume_speech` is set.

    By default an answer depends on its own audio alone. `adapt` learns from the whole batch, which
    must be of one origin, and from the speakers of its turns or channels. `speaker` adapts to the
    speakers of whole files: it lists one for each entry of `audio`, or is a regular expression
    whose first group finds the speaker in a path. `examples` tunes the answers instead: it is a
    sheet with `file`, `label` and any `start` and `end`, or a mapping from files to labels.

    `priors` are the classes' shares in such audio: `equal`, or some as in `{"neutral": 0.8}`. By
    default they are equal, but the ready models expect everyday speech, which is mostly neutral.

    `embeddings` is a Parquet file to save the features in. `on_answers` gets the answers for some
    whole recordings as soon as they are made.

    A bad model or argument raises `crossemo.errors.InputError`; a bad file gets an `error`.
    The model stays loaded for later calls.
    """
    members, how = load_members(Path(model), trust), Cutting(whole, assume_speech)
    mode = SPEAKERS if speaker is not None else BATCH if adapt else ALONE
    for member in members:
        _check_options(member, mode, examples is not None, jobs)
    # Only a ready model has shares of its own, and it is no ensemble's member.
    shares = priors_for(members[0], priors)
    if embeddings is not None and len(members) > 1:
        raise InputError(f"embeddings take one model; give one of the folders in {model}")
    if embeddings is not None:
        check_destination(Path(embeddings), (".parquet",))
    answers: list[Prediction] = []
    features: list[np.ndarray] = []
    with tempfile.TemporaryDirectory(prefix="crossemo-") as scratch:
        if not (recordings := list(recordings_of(audio, rate, speaker, Path(scratch)))):
            return []
        recordings = recordings if turns is None else with_turns(recordings, turns)
        label = partial(_labelled, recordings, mode, how, examples, shares, jobs, progress)
        # An ensemble's other members go first, so that the last one's answers can be passed on.
        *others, last = members
        earlier = zip(*([row for _, made in label(m) for row in made] for m in others), strict=True)
        for part, made in label(last):
            made = [mean_prediction(last.voters.target, [row, *next(earlier, ())]) for row in made]
            usable = [segment for segment in part.segments if not segment.fault]
            on_answers(made)
            answers += made
            if embeddings is not None and usable:
                features += list(dataset_of(last, mode, usable).vectors)
    if embeddings is not None and features:
        save_embeddings(Path(embeddings), answers, np.array(features), part.feature_names)
    return answers


def _check_options(model: Recogniser, mode: str, has_examples: bool, jobs: int | None) -> None:
    if mode not in model.card["modes"]:
        has = ", or ".join(DESCRIPTIONS[name] for name in model.card["modes"])
        raise InputError(f"this model was not trained to be {DESCRIPTIONS[mode]}; it takes {has}")
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    if has_examples and mode != ALONE:
        raise InputError("examples tune the answers for files alone; give them or adapt, not both")
    if has_examples and model.card.get("is_published"):
        raise InputError("examples cannot tune a published model; train an experiment on them")


def _labelled(
    recordings: list[Recording],
    mode: str,
    how: Cutting,
    examples: Place | Mapping[Any, Any] | None,
    priors: Mapping[str, float],
    jobs: int | None,
    progress: bool,
    model: Recogniser,
) -> Iterator[tuple[Extracted, list[Prediction]]]:
    """One model's answers, some whole recordings at a time."""
    tuned = None if examples is None else _tuned(model, examples, how, jobs)
    parts = _extracted(model, mode, recordings, how, jobs, progress)
    for part in parts if mode == ALONE else [_joined(list(parts))]:
        usable = [segment for segment in part.segments if not segment.fault]
        rows = _answers(model, mode, usable, tuned, priors, progress)
        yield part, [prediction_of(seg, {} if seg.fault else next(rows)) for seg in part.segments]


def _extracted(
    model: Recogniser,
    mode: str,
    recordings: list[Recording],
    how: Cutting,
    jobs: int | None,
    progress: bool = False,
) -> Iterator[Extracted]:
    width = len(model.voters.moments.mean)
    with tqdm(total=len(recordings), unit="file", disable=not progress, mininterval=1) as bar:
        for part in extract_recordings(model, mode, recordings, how, jobs):
            if (given := len(part.feature_names)) not in (0, width):
                raise InputError(f"the model needs {width} features, and its set gives {given}")
            bar.update(part.recordings)
            yield part


def _joined(parts: list[Extracted]) -> Extracted:
    segments = [segment for part in parts for segment in part.segments]
    names = max((part.feature_names for part in parts), key=len)
    return Extracted(sum(part.recordings for part in parts), segments, names)


def _tuned(
    model: Recogniser, examples: Place | Mapping[Any, Any], how: Cutting, jobs: int | None
) -> Callable[[Dataset], Answers]:
    # Imported here, as the readers of sheets would slow every other call.
    from crossemo.inference.tuning import read_examples, tuned_outputs

    labels = read_examples(examples, model.voters.target)
    # As in a corpus, a span is taken as it was labelled. In a whole file, the speech is sought.
    turns: dict[Cutting, dict[str, list[Turn]]] = defaultdict(lambda: defaultdict(list))
    for span in labels:
        turns[how if span.start is None else Cutting(True, True)][span.path].append(Turn(span))
    segments = []
    for cutting, by_path in turns.items():
        recordings = [Recording(path, path, tuple(found)) for path, found in by_path.items()]
        segments += _joined(list(_extracted(model, ALONE, recordings, cutting, jobs))).segments
    for segment in segments:
        if fault := segment.fault:
            raise InputError(f"the example {segment.recording.path} cannot be used: {fault.detail}")
    known = dataset_of(model, ALONE, segments)
    truth = [labels[segment.turn.span] for segment in segments]
    return lambda items: model.voted(
        ALONE,
        [head.answers(tuned_outputs(head, items, known, truth)) for head in model.voters.alone],
    )


def _answers(
    model: Recogniser,
    mode: str,
    segments: Sequence[Segment],
    tuned: Callable[[Dataset], Answers] | None,
    priors: Mapping[str, float],
    progress: bool,
) -> Iterator[dict[str, Any]]:
    items, classes = dataset_of(model, ALONE, segments), model.voters.target.classes
    if mode == ALONE:
        answers = tuned(items) if tuned else model.answers(ALONE, items)
    else:
        answers = adapted_answers(model, mode, segments, progress)
    answers = with_priors(model.voters.target, answers, priors)
    far = novelty(items.vectors, model.voters.moments) > model.card["novelty_limit"]
    shortest, longest = model.usual_seconds
    for row, segment in enumerate(segments):
        seconds = (segment.end or 0) - (segment.start or 0)
        flags = {
            "far_from_training": far[row],
            "overlap": segment.overlap > MOST_OVERLAP,
            "short": seconds < shortest,
            "long": seconds > longest + 1e-6,
            "synthetic_model": model.card["data"] == data_kind(True),
        }
        flag = next((flag for flag, holds in flags.items() if holds), None)
        yield answer_at(classes, answers, row) | {"flag": flag}
