"""The matrix's diagonal: speaker-independent cross-validation inside one corpus."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.model_selection import GroupKFold

from crossemo.cross_corpus.decisions import Decisions
from crossemo.cross_corpus.prediction import Target
from crossemo.cross_corpus.selectors import target_sample
from crossemo.cross_corpus.sources import Source
from crossemo.cross_corpus.training import Training
from crossemo.errors import InputError
from crossemo.storage import Columns


def folds_of(
    labels: Columns, same_audio: Sequence[tuple[str, str]], count: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Masks of training and test rows, by group and without a look at any class.

    Training also loses whatever shares a speaker or its audio with the test rows.
    """
    items, groups, speakers = labels["item"], labels["group"], labels["speaker"]
    for _, rows in GroupKFold(min(count, len(set(groups)))).split(items, groups=groups):
        tested, voices = set(items[rows]), set(speakers[rows])
        heard = {item for pair in same_audio if not tested.isdisjoint(pair) for item in pair}
        train = [i not in heard and s not in voices for i, s in zip(items, speakers, strict=True)]
        yield np.array(train), np.isin(np.arange(len(items)), rows)


def cross_validate(
    source: Source,
    same_audio: Sequence[tuple[str, str]],
    spec: Mapping[str, Any],
    emotions: Sequence[str],
) -> dict[tuple[int, str], Decisions]:
    """Out-of-fold decisions by share and dimension. A corpus is normalised whole, as elsewhere."""
    if len(set(source.labels["group"])) < 2:
        raise InputError(f"corpus {source.name!r} has one usable speaker or group to validate on")
    values = source.values
    target = Target(values, source.labels["speaker"], spec["normalisation"], spec["adaptation"])
    decided = {
        (percent, dimension): Decisions(np.zeros(len(values), int), np.zeros(len(values), "f4"))
        for percent in spec["percents"]
        for dimension in spec["dimensions"]
    }
    for train, test in folds_of(source.labels, same_audio, spec["folds"]):
        if not train.any():
            raise InputError(
                f"corpus {source.name!r}: its groups share all their speakers or audio"
            )
        # The corpus's ranking was made with the test rows' labels.
        fold = replace(source, open_rows=train, ranking=None)
        sample = target_sample(values[test], source.moments)
        for percent in spec["percents"]:
            for dimension, head in (
                Training([fold], spec, percent, emotions, sample).heads().items()
            ):
                found, kept = target.decide(head), decided[percent, dimension]
                kept.places[test], kept.margins[test] = found.places[test], found.margins[test]
    return decided
