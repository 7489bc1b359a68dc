"""Turns a job's expected needs into what it asks a cluster for. Each retry doubles the request."""

import math
from collections.abc import Callable
from typing import Any

Estimate = float | Callable[[Any], float]

# Python with its libraries, and the Snakemake processes that a cluster job runs inside.
BASE_MB = 500
BASE_MINUTES = 5
# Estimates are measured on a fast core with a local disk.
SLOW_NODE = 3


def memory(megabytes: Estimate = 0) -> Callable[[Any, int], int]:
    """`mem_mb` from the size of a job's data: a number, or a function of its wildcards."""
    return lambda wildcards, attempt: _grown(BASE_MB + _of(megabytes, wildcards), attempt)


def minutes(seconds: Estimate = 0) -> Callable[[Any, int], int]:
    """`runtime` from a job's CPU seconds: a number, or a function of its wildcards."""
    return lambda wildcards, attempt: _grown(
        BASE_MINUTES + SLOW_NODE * _of(seconds, wildcards) / 60, attempt
    )


def _of(estimate: Estimate, wildcards: Any) -> float:
    return estimate(wildcards) if callable(estimate) else estimate


def _grown(amount: float, attempt: int) -> int:
    return math.ceil(amount * 2 ** (attempt - 1))
