"""Runs a feature set's extractor over clips."""

import importlib
import logging
import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from crossemo.audio.clips import Clips
from crossemo.audio.decode import Unusable, read_items
from crossemo.storage import Matrix

SECONDS_BETWEEN_REPORTS = 20

logger = logging.getLogger(__name__)


def extract_clips(extractor: str, settings: dict[str, Any], clips: Clips, title: str) -> Matrix:
    """The features of the usable clips. The audit reports the others."""

    def signals() -> Iterator[tuple[str, list[np.ndarray]]]:
        reported = time.monotonic()
        for done, (item, utterances) in enumerate(read_items(clips)):
            if time.monotonic() - reported > SECONDS_BETWEEN_REPORTS:
                logger.info("%s: %d of %d items", title, done, len(clips))
                reported = time.monotonic()
            if not isinstance(utterances, Unusable):
                yield item, utterances

    # By name, so that one extractor's code and libraries are no part of another's cache key.
    matrix: Matrix = importlib.import_module(extractor).extract(settings, signals())
    return matrix
