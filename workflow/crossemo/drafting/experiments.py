"""The first experiments that some corpora's labels allow."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from crossemo.corpora.emotions import DEFAULT_MAPPING
from crossemo.corpora.loading import load_corpus
from crossemo.cross_corpus.directions import with_sides
from crossemo.cross_corpus.goals import goals_of
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.cross_corpus.splits import column_key, folds_of
from crossemo.dimensions import CLASSES, EMOTION, RATINGS
from crossemo.drafting.draft import Draft
from crossemo.errors import InputError
from crossemo.scoring.systems import FULL_SHARE, POOLED, SINGLE, WITHIN
from crossemo.tasks import CLASSIFICATION, REGRESSION, TASKS

Experiment = dict[str, Any]
# The first that fits is taken.
KINDS = [
    (CLASSIFICATION.name, CLASSES),
    (CLASSIFICATION.name, [EMOTION]),
    (REGRESSION.name, RATINGS),
]
BY_SHEET = "sheet"


def experiments_for(drafts: Mapping[str, Draft]) -> dict[str, Experiment]:
    """One across as many corpora as share a dimension, and one within each of the others."""
    labels = {name: one.loaded.labels for name, one in drafts.items() if one.loaded}
    found, alone = {}, list(labels)
    options = [
        (
            task,
            [one for one in dimensions if _runs(task, one, {n: labels[n] for n in corpora})],
            corpora,
        )
        for task, dimensions in KINDS
        for corpora in _able(task, dimensions, labels)
    ]
    if options := [one for one in options if one[1]]:
        task, dimensions, corpora = max(
            options,
            key=lambda one: (len(one[2]), one[0] == CLASSIFICATION.name and EMOTION not in one[1]),
        )
        training = [SINGLE, *[POOLED] * (len(corpora) > 2)]
        found["across"] = _experiment(corpora, task, dimensions, {"training": training})
        alone = [name for name in labels if name not in corpora]
    for name in alone:
        if own := next(_within(name, drafts[name]), None):
            found[f"within_{name}"] = own
    return found


def _able(task: str, dimensions: Any, labels: Mapping[str, Any]) -> Iterator[list[str]]:
    """For each dimension, the corpora in which it varies, if there are several."""
    for dimension in dimensions:
        column = TASKS[task].column(dimension)
        if len(able := [n for n, own in labels.items() if len(set(own[column]) - {None}) > 1]) > 1:
            yield able


def _within(name: str, draft: Draft) -> Iterator[Experiment]:
    """By the corpus's own train and test sheets, or else in folds."""
    loaded = load_corpus(
        name, draft.settings, DEFAULT_MAPPING, columns=[BY_SHEET] * (len(draft.settings.sheet) > 1)
    )
    labels = loaded.labels | {column_key(key): cells for key, cells in loaded.columns.items()}
    for keys in [*({"split": key} for key in loaded.columns), {}]:
        for task, dimensions in KINDS:
            if fitting := [one for one in dimensions if _runs(task, one, {name: labels}, **keys)]:
                yield _experiment([name], task, fitting, {"training": [WITHIN]} | keys)


def _experiment(
    corpora: list[str], task: str, dimensions: list[str], keys: Experiment
) -> Experiment:
    own = {"corpora": corpora} | ({"task": task} if task != CLASSIFICATION.name else {})
    return own | {"dimensions": dimensions} | keys | {"percents": [FULL_SHARE]}


def _runs(task: str, dimension: str, labels: Mapping[str, Any], **keys: Any) -> bool:
    given = CrossCorpusSettings.model_validate({"task": task, "dimensions": [dimension]} | keys)
    try:
        settings = with_sides(given, labels)
        [goal] = goals_of(settings, labels)
        if len(labels) > 1 or settings.split:
            return True
        [(name, own)] = labels.items()
        targets = TASKS[task].targets(goal, own)
        taught = (targets[fold.train] for fold in folds_of(name, own, settings.folds, 0))
        return all(
            len(np.unique(one[~np.isnan(one)])) >= max(2, len(goal.classes)) for one in taught
        )
    except InputError:
        return False
