"""The advised training data for each target, beside the best in hindsight."""

from collections.abc import Iterator, Mapping
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.cross_corpus.advice import Transfers
from crossemo.cross_corpus.decisions import read_predictions
from crossemo.export import Row, data_kind
from crossemo.scoring.truth import Truth, class_names
from crossemo.statistics.intervals import ua_interval

COLUMNS = (
    *("experiment", "dimension", "test", "choice", "train", "percent", "ua", "ua_low", "ua_high"),
    *("test_labels_used", "test_audio_used", "note", "data"),
)
CHOICES = {
    "advised": Transfers.advise,
    "everything": Transfers.everything,
    "hindsight": Transfers.hindsight,
}


def advice_rows(
    name: str, experiment: Mapping[str, Any], truths: Mapping[str, Truth]
) -> Iterator[Row]:
    corpora = experiment["corpora"]
    for dimension in experiment["dimensions"]:
        classes = class_names(dimension, [truths[corpus] for corpus in corpora])
        true, groups, items = {}, {}, {}
        for corpus in corpora:
            truth = truths[corpus]
            codes = truth.classes(dimension, classes)
            # Audio that two corpora share would carry the target's labels into its own advice.
            scored = (codes >= 0) & ~truth.leaked([one for one in corpora if one != corpus])
            scored &= len(np.unique(codes[scored])) == len(classes)
            true[corpus], groups[corpus] = codes[scored], truth.groups[scored]
            items[corpus] = truth.labels["item"][scored].tolist()
        decisions = {}
        for train, test in permutations(corpora, 2):
            path = Path(experiment["predictions"].format(train=train, test=test))
            for (percent, of), one in read_predictions(path, items[test])[1].items():
                if of == dimension:
                    decisions[train, test, percent] = one
        transfers = Transfers(decisions, true, len(classes), experiment["percents"])
        for test in corpora:
            for kind, choose in CHOICES.items():
                choice = choose(transfers, test)
                yield {
                    "experiment": name,
                    "dimension": dimension,
                    "test": test,
                    "choice": kind,
                    "train": " ".join(sorted(choice.corpora)),
                    "percent": choice.percent,
                    **_score(true[test], transfers.predicted(choice, test), groups[test]),
                    "test_labels_used": kind == "hindsight",
                    "test_audio_used": experiment["test_audio_used"],
                    "data": data_kind(experiment["synthetic"]),
                }


def _score(true: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> Row:
    if not len(true):
        note = "no score: the other corpora hold the audio of a whole class"
        return {"ua": None, "ua_low": None, "ua_high": None, "note": note}
    ua = ua_interval(true, predicted, groups)
    return {"ua": ua.value, "ua_low": ua.low, "ua_high": ua.high, "note": ua.note}
