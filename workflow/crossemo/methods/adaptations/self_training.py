"""Adaptation to unlabelled audio: each clip is judged again by a ridge fitted on the others."""

import math

import numpy as np

from crossemo.methods.records import Adaptation
from crossemo.tasks import CLASSIFICATION

PENALTY = 3e-3
ROUNDS = 3
# The weight of the target's own ridge against the trained model.
TRUST = 0.5
# Outputs run from about 0 to 1; this factor makes them soft labels.
SHARPNESS = 10
# Larger targets are dealt into parts of this size, which keeps the cost linear. Rows come in the
# order of their audio's digests, so every part is a fair sample.
MOST_ITEMS = 2500


def self_train(features: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    parts = math.ceil(len(features) / MOST_ITEMS)
    adapted = np.empty_like(outputs)
    for part in range(parts):
        rows = slice(part, None, parts)
        others, current = _leave_one_out(features[rows]), outputs[rows]
        for _ in range(ROUNDS):
            labels = np.exp(SHARPNESS * (current - current.max(axis=1, keepdims=True)))
            labels /= labels.sum(axis=1, keepdims=True)
            current = (1 - TRUST) * outputs[rows] + TRUST * others @ (labels - labels.mean(axis=0))
        adapted[rows] = current
    return adapted


def _leave_one_out(features: np.ndarray) -> np.ndarray:
    """The matrix that takes all labels to each item's estimate from the other items' labels.

    A ridge that saw an item's own soft label would only repeat it.
    """
    gram = (features @ features.T).astype(np.float64)
    diagonal = np.diag_indices_from(gram)
    gram[diagonal] += PENALTY * max(gram.trace(), 1)
    inverse = np.linalg.inv(gram)
    estimates = inverse / -inverse[diagonal][:, None]
    estimates[diagonal] = 0
    return np.asarray(estimates)


SELF_TRAINING = Adaptation(
    name="self_training",
    sentence="Decisions were then refined by self-training on the unlabelled test audio.",
    tasks=(CLASSIFICATION.name,),
    uses_test_audio=True,
    adapt=self_train,
    seconds_per_item=5e-4,
)
