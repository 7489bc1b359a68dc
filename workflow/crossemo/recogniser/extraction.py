"""A model's features for a list of files, on all cores."""

import importlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed

from crossemo.audio.clips import Span
from crossemo.audio.decode import Unusable, read_items
from crossemo.storage import Matrix

# A task has a cost of its own, but progress shows only between tasks.
LEAST_FILES_A_TASK, MOST_FILES_A_TASK = 16, 128

Extracted = tuple[Matrix, dict[str, Unusable]]


def extract_files(
    extractor: str, settings: Mapping[str, Any], files: Sequence[str], jobs: int | None
) -> Iterator[Extracted]:
    """Features and faults, task by task."""
    workers = jobs or cpu_count()
    tasks = list(_tasks(files, workers))
    parallel = Parallel(min(workers, len(tasks)), return_as="generator", batch_size=1)
    yield from parallel(delayed(_extract)(extractor, dict(settings), task) for task in tasks)


def _tasks(files: Sequence[str], workers: int) -> Iterator[Sequence[str]]:
    """Tasks shrink towards the end, so that the workers finish together."""
    start = 0
    while start < len(files):
        share = (len(files) - start) // (2 * workers)
        size = max(LEAST_FILES_A_TASK, min(MOST_FILES_A_TASK, share))
        yield files[start : start + size]
        start += size


def _extract(extractor: str, settings: dict[str, Any], files: Sequence[str]) -> Extracted:
    faults: dict[str, Unusable] = {}

    def signals() -> Iterator[tuple[str, list[np.ndarray]]]:
        clips = {file: [Span(file)] for file in files}
        for file, utterances in read_items(clips):
            if isinstance(utterances, Unusable):
                faults[file] = utterances
            else:
                yield file, utterances

    matrix = importlib.import_module(extractor).extract(settings, signals())
    named = np.array(matrix.items, object)
    finite = np.isfinite(matrix.values).all(axis=1)
    faults |= dict.fromkeys(named[~finite], Unusable("no_features", "its features are not finite"))
    return Matrix(named[finite].tolist(), [], matrix.values[finite]), faults
