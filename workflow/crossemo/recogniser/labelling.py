"""Labels new recordings with a final model."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError
from tqdm import tqdm

from crossemo.audio.clips import Span
from crossemo.audio.identity import KnownClips
from crossemo.corpora.folders import audio_at
from crossemo.digests import file_digest
from crossemo.errors import InputError
from crossemo.features.extractor import Extractor
from crossemo.features.file_settings import FileSet
from crossemo.features.settings import FeatureSet
from crossemo.recogniser.extraction import extract_files
from crossemo.recogniser.model import Model, load_model
from crossemo.recogniser.modes import ALONE, BATCH, DESCRIPTIONS, SPEAKERS
from crossemo.recogniser.novelty import novelty
from crossemo.storage import Matrix
from crossemo.tasks.ratings import PREDICTION

FAR = "far_from_training"
# Fewer files say next to nothing about their own mean and deviation.
LEAST_FILES_TO_ADAPT = 10

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Prediction:
    """One file's answer. A file with an `error` has no label and no score."""

    file: str
    label: str | None = None
    score: float | None = None
    flag: str | None = None
    error: str | None = None


def predict(
    model: Place,
    audio: Place | Iterable[Place],
    *,
    adapt: bool = False,
    speaker: str | None = None,
    jobs: int | None = None,
    progress: bool = False,
    trust: Collection[str] = (),
) -> list[Prediction]:
    """Label files, and the audio files below folders, in the order given.

    By default a file's answer depends on that file alone. `adapt` normalises by the batch, which
    is better only if the files are of one origin and span the classes. `speaker` adapts to each
    speaker too: it is a regular expression whose first group finds the speaker in a file's path.
    A bad model or argument raises `crossemo.errors.InputError`; a bad file gets an `error`.
    """
    loaded = load_model(Path(model), trust)
    return label_files(loaded, audio, mode_of(loaded, adapt, speaker), speaker, jobs, progress)


def mode_of(model: Model, adapt: bool, speaker: str | None) -> str:
    mode = SPEAKERS if speaker is not None else BATCH if adapt else ALONE
    if mode not in model.card["modes"]:
        has = ", or ".join(DESCRIPTIONS[one] for one in model.card["modes"])
        raise InputError(f"this model was not trained to be {DESCRIPTIONS[mode]}; it takes {has}")
    return mode


def label_files(
    model: Model,
    audio: Place | Iterable[Place],
    mode: str,
    speaker: str | None,
    jobs: int | None,
    progress: bool,
) -> list[Prediction]:
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be 1 or more, not {jobs}")
    places = [audio] if isinstance(audio, str | os.PathLike) else audio
    files = [file for place in places for file in _files_at(os.fspath(place))]
    if not files:
        return []
    # Workers outlive a call, and would not follow a change of the working folder.
    paths = {file: os.path.join(os.getcwd(), file) for file in files}
    distinct = sorted(set(paths.values()))
    speakers = {paths[file]: _speaker_of(file, speaker) for file in files}
    _check_enough(mode, len(distinct))
    answers: dict[str, dict[str, Any]] = {}
    waiting: list[Matrix] = []
    with tqdm(total=len(distinct), unit="file", disable=not progress, mininterval=1) as bar:
        for matrix, faults in extract_files(*_extractor(model.card["features"]), distinct, jobs):
            answers |= {path: {"error": f"{f.finding}: {f.detail}"} for path, f in faults.items()}
            if mode != ALONE:
                waiting.append(matrix)
            elif matrix.items:
                answers |= _answers(model, mode, matrix.items, matrix.values, speakers)
            bar.update(len(matrix.items) + len(faults))
    if waiting:
        usable = np.array([path for matrix in waiting for path in matrix.items], object)
        _check_enough(mode, len(usable))
        # As in the workflow, the files' contents decide their order, and their names do not.
        keys = KnownClips(
            {one: [Span(one)] for one in usable}, {one: file_digest(one) for one in usable}
        ).keys
        order = np.argsort([keys[path] for path in usable], kind="stable")
        values = np.concatenate([matrix.values for matrix in waiting])
        waiting.clear()
        answers |= _answers(model, mode, usable[order].tolist(), values[order], speakers)
    return [Prediction(file, **answers[paths[file]]) for file in files]


def _answers(
    model: Model, mode: str, paths: list[str], values: np.ndarray, speakers: Mapping[str, str]
) -> dict[str, dict[str, Any]]:
    card, voters = model.card, model.voters
    if values.shape[1] != (width := len(voters.moments.mean)):
        raise InputError(f"the model needs {width} features, and its set gives {values.shape[1]}")
    who = np.array([speakers[one] for one in paths])
    found = voters.answers(card["modes"], mode, values, who)
    labels, scores = (
        found.get("label", [None] * len(paths)),
        found.get("score", found.get(PREDICTION)),
    )
    far = novelty(values, voters.moments) > card["novelty_limit"]
    return {
        path: {"label": label, "score": float(score), "flag": FAR if flagged else None}
        for path, label, score, flagged in zip(paths, labels, np.asarray(scores), far, strict=True)
    }


def _extractor(features: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    """The module and settings of a model's features, if they are still what it was trained on."""
    try:
        feature_set: FeatureSet = TypeAdapter(FeatureSet).validate_python(features["definition"])
    except ValidationError:
        raise InputError(f"the model's features are not valid: {features['definition']}") from None
    if isinstance(feature_set, FileSet):
        raise InputError(
            f"the model was trained on features from {feature_set.files}, which crossemo cannot"
            " make from audio"
        )
    extractor, name = Extractor.of(feature_set), features["name"]
    if feature_set.fingerprint() != features.get("fingerprint"):
        raise InputError(
            f"the files behind the features {name!r} have changed since this model was trained;"
            " restore them, or train it again"
        )
    extractor.call("fetch")
    if features.get("probe") and not extractor.agree(features["probe"], extractor.probe()):
        raise InputError(
            f"the features {name!r} have changed since this model was trained: this code and these"
            " libraries give other values. Train it again, or use the versions on its card"
        )
    return extractor.module, extractor.settings


def _files_at(place: str) -> Iterator[str]:
    """A file that is named is tried whatever its ending, and a missing one gets its row."""
    if not os.path.isdir(place):
        yield place
        return
    found = audio_at(place)
    if not found:
        raise InputError(f"the folder {place} holds no audio files")
    yield from (os.path.join(place, file) for file in found)


def _speaker_of(file: str, pattern: str | None) -> str:
    if pattern is None:
        return ""
    try:
        match = re.search(pattern, file)
    except re.error as error:
        raise InputError(f"the speaker pattern {pattern!r} is not valid: {error}") from None
    if not (match and match.groups() and match[1]):
        raise InputError(f"the first group of the pattern {pattern!r} finds no speaker in {file}")
    return match[1]


def _check_enough(mode: str, count: int) -> None:
    if mode != ALONE and count < LEAST_FILES_TO_ADAPT:
        raise InputError(f"adapting needs {LEAST_FILES_TO_ADAPT} usable files or more, not {count}")
