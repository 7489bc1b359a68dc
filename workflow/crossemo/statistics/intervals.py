"""Intervals and paired tests from per-item predictions. `groups` has each item's speaker."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from crossemo.statistics.accuracy import count, resample_ua, ua_estimate
from crossemo.statistics.correlation import spearman
from crossemo.statistics.jackknife import (
    LEVEL,
    Comparison,
    Estimate,
    Resampled,
    against_zero,
    degrees_of_freedom,
    difference,
    margin,
)

CONSTANT = "the labels or predictions are constant"


def ua_interval(truth: ArrayLike, predicted: ArrayLike, groups: ArrayLike) -> Estimate:
    """Unweighted accuracy in per cent."""
    return ua_estimate(*_hits_and_items(truth, predicted, groups))


def ua_gain(
    truth: ArrayLike, predicted: ArrayLike, baseline: ArrayLike, groups: ArrayLike
) -> Comparison:
    """Points of unweighted accuracy gained over the baseline's predictions."""
    scores = (resample_ua(*_hits_and_items(truth, p, groups)) for p in (predicted, baseline))
    return against_zero(difference(*scores))


def spearman_interval(truth: ArrayLike, predicted: ArrayLike, groups: ArrayLike) -> Estimate:
    rho = _resample_spearman(truth, predicted, groups)
    if reason := rho.why_no_interval:
        return Estimate(rho.value, note=reason)
    items = np.size(truth)
    # Half a swap of two neighbours from a perfect order keeps Fisher's z finite.
    limit = 1 - 6 / (items**3 - items)
    z = math.atanh(np.clip(rho.value, -limit, limit))
    without = np.arctanh(np.clip(rho.value + rho.shifts, -limit, limit))
    half = margin(Resampled(z, without - z, rho.groups, rho.freedom).variance, rho.freedom)
    # A few speakers may agree by luck. Independent items are the best case.
    half = max(half, float(ndtri((1 + LEVEL) / 2)) / math.sqrt(items - 3))
    low, high = math.tanh(z - half), math.tanh(z + half)
    return Estimate(rho.value, min(low, rho.value), max(high, rho.value))


def spearman_gain(
    truth: ArrayLike, predicted: ArrayLike, baseline: ArrayLike, groups: ArrayLike
) -> Comparison:
    scores = (_resample_spearman(truth, p, groups) for p in (predicted, baseline))
    return against_zero(difference(*scores))


def holm(p_values: Iterable[float]) -> list[float]:
    """Correct one family of tests. A NaN is a test that was not made: it stays, uncounted."""
    corrected = [float(p) for p in p_values]
    made = sorted((p, place) for place, p in enumerate(corrected) if not math.isnan(p))
    highest = 0.0
    for rank, (p, place) in enumerate(made):
        highest = corrected[place] = max(highest, min(1.0, p * (len(made) - rank)))
    return corrected


def _hits_and_items(
    truth: ArrayLike, predicted: ArrayLike, groups: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = (np.unique(np.asarray(x), return_inverse=True)[1] for x in (groups, truth))
    shape = rows.max() + 1, columns.max() + 1
    right = np.asarray(truth) == np.asarray(predicted)
    return count(rows[right], columns[right], shape), count(rows, columns, shape)


def _resample_spearman(truth: ArrayLike, predicted: ArrayLike, groups: ArrayLike) -> Resampled:
    a, b = np.asarray(truth, float), np.asarray(predicted, float)
    _, rows, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    rho = spearman(a, b)
    shifts = np.array([spearman(a[rows != g], b[rows != g]) for g in range(len(sizes))]) - rho
    if np.isnan(shifts).any():
        obstacle = CONSTANT if math.isnan(rho) else f"without one speaker or group, {CONSTANT}"
        return Resampled(rho, shifts, len(sizes), math.nan, obstacle)
    return Resampled(rho, shifts, len(sizes), degrees_of_freedom(sizes[:, None] / len(a)))
