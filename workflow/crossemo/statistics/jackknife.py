"""The delete-one-speaker jackknife, and Student's t on the degrees of freedom that it has.

A percentile bootstrap over five speakers covers far less often than it claims. The jackknife with
t does not have that fault, needs no seed, and is linear: a difference or a mean of scores on the
same speakers is resampled by taking the difference or mean of their shifts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

LEVEL = 0.95
FEWEST_GROUPS = 5
# Shifts below this are rounding error.
NO_SPREAD = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A score and its 95 % interval. An empty interval is NaN, and `note` says why."""

    value: float
    low: float = math.nan
    high: float = math.nan
    note: str = ""


@dataclass(frozen=True)
class Comparison:
    """A paired difference, its 95 % interval and two-sided p. Where empty, they are NaN."""

    gain: float
    low: float = math.nan
    high: float = math.nan
    p: float = math.nan
    note: str = ""


@dataclass(frozen=True)
class Resampled:
    """A score on one corpus, and how far it moves without each of the corpus's groups."""

    value: float
    shifts: np.ndarray
    groups: int  # those that have a scored item
    freedom: float
    obstacle: str = ""  # why the shifts mean nothing, if so

    @property
    def variance(self) -> float:
        return float(self.shifts @ self.shifts) * (self.groups - 1) / self.groups

    @property
    def why_no_interval(self) -> str:
        if self.groups < FEWEST_GROUPS:
            counted = (
                "1 speaker or group" if self.groups == 1 else f"{self.groups} speakers or groups"
            )
            return f"no interval: {counted}, and it takes {FEWEST_GROUPS}"
        return self.obstacle and f"no interval: {self.obstacle}"


def weighted_sum(scores: Sequence[Resampled], weights: Sequence[float]) -> Resampled:
    """Combine scores whose shifts list the same groups in the same order."""
    return Resampled(
        float(np.dot(weights, [score.value for score in scores])),
        np.asarray(weights) @ np.array([score.shifts for score in scores]),
        min(score.groups for score in scores),
        min(score.freedom for score in scores),
        next((score.obstacle for score in scores if score.obstacle), ""),
    )


def average(scores: Sequence[Resampled]) -> Resampled:
    return weighted_sum(scores, [1 / len(scores)] * len(scores))


def difference(score: Resampled, baseline: Resampled) -> Resampled:
    return weighted_sum([score, baseline], [1, -1])


def degrees_of_freedom(shares: np.ndarray) -> float:
    """Satterthwaite's degrees of freedom, from each group's share (rows) of each class (columns).

    With an independent effect of each speaker on each class, the shifts have a covariance S, and
    the answer is tr(S)^2 / tr(S^2). That is G - 1 for equal groups, and less where a few groups
    hold most of a class. S is a diagonal plus a low rank, so no G x G matrix is built.
    """
    leverage = shares / (1 - shares)
    diagonal = (leverage**2).sum(axis=1)
    left = np.hstack([leverage, leverage * shares])
    right = np.hstack([leverage * ((shares**2).sum(axis=0) - shares), -leverage])
    low_rank_diagonal = (left * right).sum(axis=1)
    core = right.T @ left
    squares = diagonal @ (diagonal + 2 * low_rank_diagonal) + (core * core.T).sum()
    return float((diagonal + low_rank_diagonal).sum() ** 2 / squares)


def margin(variance: float, freedom: float) -> float:
    """Half the width of the interval."""
    return float(stdtrit(freedom, (1 + LEVEL) / 2)) * math.sqrt(variance)


def t_test(gain: float, variance: float, freedom: float, groups: int, note: str = "") -> Comparison:
    if variance > NO_SPREAD**2:
        half = margin(variance, freedom)
        p = 2 * float(stdtr(freedom, -abs(gain) / math.sqrt(variance)))
        return Comparison(gain, gain - half, gain + half, p, note)
    if abs(gain) < NO_SPREAD:
        return Comparison(0.0, 0.0, 0.0, 1.0, "no speaker's score differs")
    # t would call this certain; the sign test says what the agreement is worth.
    note = "no interval: every speaker gains the same; p is the sign test's"
    return Comparison(gain, p=2.0 ** (1 - groups), note=note)


def against_zero(gain: Resampled) -> Comparison:
    if reason := gain.why_no_interval:
        return Comparison(gain.value, note=reason)
    return t_test(gain.value, gain.variance, gain.freedom, gain.groups)
