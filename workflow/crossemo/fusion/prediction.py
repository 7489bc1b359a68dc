"""A system's predictions for one fold, from the sum of its perspectives' kernels."""

from collections.abc import Mapping, Sequence

import numpy as np

from crossemo.fusion.perspectives import Rated
from crossemo.fusion.ranking import fused_kernel
from crossemo.fusion.svr import predict_held_out


def feature_weights(masks: Sequence[np.ndarray], averaged: bool) -> np.ndarray:
    """Each perspective brings a row of selected features per helper; those are averaged."""
    weights = np.sum([rows.mean(axis=0) for rows in masks], axis=0)
    return np.asarray(weights / len(masks) if averaged else weights)


def predict_withheld(
    target: Rated, masks: Sequence[np.ndarray], averaged: bool, svr: Mapping[str, float]
) -> np.ndarray:
    """Predict the items whose rating is withheld. Without perspectives, every feature counts."""
    weights = feature_weights(masks, averaged) if masks else np.ones(target.vectors.shape[1])
    kernel = fused_kernel(target.vectors, weights)
    return predict_held_out(kernel, target.ratings, np.isnan(target.ratings), **svr)
