"""Unweighted accuracy (UA) in per cent, from counts per group and class."""

import math

import numpy as np
from scipy.special import ndtri

from crossemo.statistics.jackknife import (
    LEVEL,
    Estimate,
    Resampled,
    degrees_of_freedom,
    margin,
)


def count(groups: np.ndarray, classes: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """Items per group (rows) and class (columns), given each item's row and column."""
    return np.bincount(groups * shape[1] + classes, minlength=shape[0] * shape[1]).reshape(shape)


def resample_ua(hits: np.ndarray, items: np.ndarray) -> Resampled:
    """The mean recall over the classes that have items."""
    hits, items = _classes_with_items(hits, items)
    class_hits, class_items = hits.sum(axis=0), items.sum(axis=0)
    ua = 100 * float((class_hits / class_items).mean())
    groups = int(items.any(axis=1).sum())
    if (items == class_items).any():
        obstacle = "one speaker or group has all items of a class"
        return Resampled(ua, np.zeros(len(items)), groups, math.nan, obstacle)
    without = 100 * ((class_hits - hits) / (class_items - items)).mean(axis=1)
    return Resampled(ua, without - ua, groups, degrees_of_freedom(items / class_items))


def ua_estimate(hits: np.ndarray, items: np.ndarray) -> Estimate:
    ua = resample_ua(hits, items)
    if reason := ua.why_no_interval:
        return Estimate(ua.value, note=reason)
    # A few speakers may agree by luck or all be perfect. Independent clips are the best case.
    below, above = _margins_of_independent_clips(*_classes_with_items(hits, items))
    low, high = bounds(ua.value, margin(ua.variance, ua.freedom))
    return Estimate(ua.value, min(low, ua.value - below), max(high, ua.value + above))


def bounds(ua: float, half: float) -> tuple[float, float]:
    """An interval on the arcsine scale, where speakers' scores near 100 are less skewed."""
    if not 0 < ua < 100:
        return ua, ua
    angle = math.asin(math.sqrt(ua / 100))
    step = half / (2 * math.sqrt(ua * (100 - ua)))
    low, high = (
        100 * math.sin(min(max(a, 0), math.pi / 2)) ** 2 for a in (angle - step, angle + step)
    )
    return low, high


def _classes_with_items(hits: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    present = items.any(axis=0)
    return hits[:, present], items[:, present]


def _margins_of_independent_clips(hits: np.ndarray, items: np.ndarray) -> tuple[float, float]:
    """Wilson's interval of each recall, added in squares."""
    z, n = ndtri((1 + LEVEL) / 2), items.sum(axis=0)
    recall = hits.sum(axis=0) / n
    centre = (n * recall + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(n * recall * (1 - recall) + z**2 / 4) / (n + z**2)
    below, above = recall - (centre - half), centre + half - recall
    return 100 * math.hypot(*below) / len(n), 100 * math.hypot(*above) / len(n)
