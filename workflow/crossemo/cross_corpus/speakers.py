"""Normalisation per speaker, and the guard that keeps it from erasing the label."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from crossemo.cross_corpus.normalisation import Moments

# The mean of a few clips is mostly their emotions, so it counts as n / (n + PRIOR_CLIPS).
PRIOR_CLIPS = 5
# The share of a contrast's variance that lies between speakers. Voices alone explain up to the
# first figure. From the second on, speakers differ in what they express.
VOICES_ONLY, CLASSES_DIFFER = 0.3, 0.5
BLOCK_ROWS = 1024

# Rows of a corpus, with the moments that normalise them.
Parts = Iterator[tuple[np.ndarray, Moments]]


def between_speaker_share(values: np.ndarray, speakers: np.ndarray) -> float:
    """Omega squared: the share of variance between speakers, less what chance puts there."""
    codes, sizes = np.unique(speakers, return_inverse=True, return_counts=True)[1:]
    centred = values - values.mean()
    total = centred @ centred
    if len(sizes) == len(values) or total == 0:
        return 1.0
    between = np.sum(np.bincount(codes, centred) ** 2 / sizes)
    noise = (total - between) / (len(values) - len(sizes))
    return float((between - (len(sizes) - 1) * noise) / (total + noise))


def safe_strength(outputs: np.ndarray, speakers: np.ndarray) -> float:
    """How much of each speaker's mean may go, from 0 to 1.

    `outputs` has a column per class: indicators in a training corpus, and the model's own outputs
    in a test corpus, whose labels are not known.
    """
    contrasts = [a - b for a, b in combinations(outputs.T, 2) if np.ptp(a - b)]
    share = max((between_speaker_share(one, speakers) for one in contrasts), default=1.0)
    return float(np.clip((CLASSES_DIFFER - share) / (CLASSES_DIFFER - VOICES_ONLY), 0, 1))


def parts_of(
    method: str, values: np.ndarray, corpus: Moments, speakers: np.ndarray, strength: float = 0
) -> Parts:
    """Which moments a normalisation gives to which rows."""
    if method != "speaker" and not strength:
        yield np.arange(len(values)), corpus
        return
    codes, sizes = np.unique(speakers, return_inverse=True, return_counts=True)[1:]
    for rows in np.split(np.argsort(codes, kind="stable"), np.cumsum(sizes)[:-1]):
        own = Moments.of(values[rows])
        if method != "speaker":
            removed = strength * len(rows) / (len(rows) + PRIOR_CLIPS)
            own = Moments(corpus.mean + removed * (own.mean - corpus.mean), corpus.deviation)
        yield rows, own


def normalise_rows(
    values: np.ndarray, parts: Parts, kept: np.ndarray, out: np.ndarray | None = None
) -> np.ndarray:
    """The kept rows as z-scores, without a second copy of the corpus."""
    if out is None:
        out = np.empty((len(kept), values.shape[1]), np.float32)
    places = np.full(len(values), -1)
    places[kept] = np.arange(len(kept))
    for rows, moments in parts:
        wanted = rows[places[rows] >= 0]
        for start in range(0, len(wanted), BLOCK_ROWS):
            block = wanted[start : start + BLOCK_ROWS]
            out[places[block]] = moments.normalise(values[block])
    return out
