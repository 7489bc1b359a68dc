"""A ready model's behaviour on corpora that had no part in it, after audEERING's `ser-tests`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from ready_audio import Encoder, Sample, classes_of, degradation

from crossemo.data.audio.conditions import Condition
from crossemo.evaluation.statistics.accuracy import UA
from crossemo.evaluation.statistics.measure import sample_of
from crossemo.evaluation.tasks.classes import places
from crossemo.models.calibration import logits_of, with_priors
from crossemo.models.dataset import Dataset
from crossemo.models.recogniser.final import Recogniser
from crossemo.models.recogniser.usage import ALONE

THREE = ("anger", "happiness", "sadness")
FOUR = (*THREE, "neutral")
# The emotions that are drawn from each corpus. ViSEC has just those four.
EMOTIONS = dict.fromkeys(("emotale", "nemo", "ravdess", "tess"), FOUR) | {
    "aesdd": THREE,
    "turev": THREE,
    "visec": (),
    "coraa": ("neutral",),
}
EVERYDAY_CLIPS = {"coraa": 200, "visec": 646, "commands": 60}
# These state each speaker's sex, and have both.
CLIPS_BY_SEX = dict.fromkeys(("emotale", "nemo", "ravdess"), 120)
CHANGED_CLIPS_A_CORPUS = 24

EDITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "6 dB quieter": lambda samples: samples // 2,
    "20 ms cut": lambda samples: samples[320:],
    # 20 ms are just one frame of the encoder, so only this cut moves the others.
    "11 ms cut": lambda samples: samples[180:],
    "31 ms of silence at each end": lambda samples: np.pad(samples, 500),
}
NOISE, ROOM = Condition(noise=20, noise_files="esc10"), Condition(room_files="rooms")


class Check(NamedTuple):
    name: str
    clips: int
    # In per cent or in points of it, as is the range that passes.
    value: float
    least: float = -100
    most: float = 100


def behaviour(model: Recogniser, encoder: Encoder) -> dict[str, dict[str, Any]]:
    """Each file alone. Priors that favour one class steady the answers, so both are stated."""
    by_default = _checks(model, model.card["priors"], encoder)
    by_equal = _checks(model, {}, encoder)
    return {
        check.name: {
            "clips": check.clips,
            "value": round(check.value, 1),
            "with_equal_priors": round(equal.value, 1),
            "passes_within": [check.least, check.most],
            "passed": bool(check.least <= check.value <= check.most),
        }
        for check, equal in zip(by_default, by_equal, strict=True)
    }


def _checks(model: Recogniser, priors: Mapping[str, float], encoder: Encoder) -> Iterator[Check]:
    target = model.voters.target

    def logits(vectors: np.ndarray) -> np.ndarray:
        answers = model.answers(ALONE, Dataset.of(vectors))
        return logits_of(target, with_priors(target, answers, priors))

    def tried(sizes: Mapping[str, int]) -> tuple[Sample, np.ndarray, np.ndarray]:
        """The clips, their true classes and their logits."""
        clips = Sample.joined([Sample.of(c, n, EMOTIONS.get(c, ())) for c, n in sizes.items()])
        truth = places(classes_of(target, clips.emotions), target.classes)
        return clips, truth, logits(encoder.features(clips.files))

    for corpus, size in EVERYDAY_CLIPS.items():
        clips, truth, found = tried({corpus: size})
        right = found.argmax(axis=1) == truth
        neutral = right[clips.emotions == "neutral"]
        yield Check(f"neutral right: {corpus}", len(neutral), 100 * neutral.mean(), least=70)
        if np.ptp(truth):
            # A third of the way from chance to perfect, which is 50 for four classes.
            least = round(100 * (1 + 2 / len(target.classes)) / 3, 1)
            yield Check(f"UA: {corpus}", len(truth), _ua(truth, found.argmax(axis=1)), least)
            excess = 100 * (np.exp(found.max(axis=1)).mean() - right.mean())
            yield Check(f"confidence minus accuracy: {corpus}", len(truth), excess, -8, 8)

    clips, truth, found = tried(dict.fromkeys(EMOTIONS, CHANGED_CLIPS_A_CORPUS))
    changes = {name: (encoder.edited(clips.files, edit), 95) for name, edit in EDITS.items()}
    for name, condition, least in (("noise at 20 dB", NOISE, 90), ("another room", ROOM, 80)):
        changes[name] = encoder.features(clips.files, degradation(condition)), least
    for name, (vectors, least) in changes.items():
        same = logits(vectors).argmax(axis=1) == found.argmax(axis=1)
        yield Check(f"same label: {name}", len(same), 100 * same.mean(), least)

    clips, truth, found = tried(CLIPS_BY_SEX)
    women, men = (
        _ua(truth[rows], found[rows].argmax(axis=1))
        for rows in (clips.sexes == "female", clips.sexes == "male")
    )
    yield Check("UA: women minus men", len(truth), women - men, -7.5, 7.5)


def _ua(truth: np.ndarray, predicted: np.ndarray) -> float:
    return UA.resample(sample_of(truth, predicted, np.arange(len(truth)))).value
