"""The classifiers that an experiment can name. Each gives a linear output per class."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossemo.seeds import generator

INNER_FOLDS = 5
# Where one speaker leaves nothing to hold out.
UNTUNED_SHARPNESS = 6.0

# Weights, biases, and what was chosen on the way.
Fit = tuple[np.ndarray, np.ndarray, dict[str, float]]


@dataclass(frozen=True)
class Examples:
    """Normalised rows by corpus, which a learner may overwrite. Targets are 0, 1, 2 and so on."""

    features: np.ndarray
    targets: np.ndarray
    corpora: np.ndarray
    groups: np.ndarray


# Each learner imports its own solver, as scikit-learn alone takes over a second to load.
def _svm(examples: Examples, spec: Mapping[str, Any]) -> Fit:
    """One class against the rest. Of two classes, the first keeps an output of zero."""
    from crossemo.cross_corpus.svm import fit_svm

    classes = examples.targets.max() + 1
    weights, bias = np.zeros((classes, examples.features.shape[1])), np.zeros(classes)
    for place in range(1 if classes == 2 else 0, classes):
        positive = examples.targets == place
        weights[place], bias[place] = fit_svm(examples.features, positive, spec["svm"]["c"])
    return weights, bias, {}


def _ridge(examples: Examples, spec: Mapping[str, Any]) -> Fit:
    """The penalty is chosen by leaving out training corpora or, in a single one, speakers."""
    from crossemo.cross_corpus.ridge import cell_weights, fit_ridge, spread_corpora, tune_ridge

    features, targets, folds = examples.features, examples.targets, examples.corpora
    if not np.ptp(folds):
        folds = np.unique(examples.groups, return_inverse=True)[1] % INNER_FOLDS
    penalties = sorted(spec["ridge"]["penalties"])
    penalty, sharpness = penalties[len(penalties) // 2], UNTUNED_SHARPNESS
    if np.ptp(folds):
        random = generator(spec["seed"], "ridge")
        penalty, sharpness = tune_ridge(
            features, targets, examples.corpora, folds, penalties, random
        )
    if spec["normalisation"] == "training":
        spread_corpora(features, examples.corpora)
    weights, bias = fit_ridge(features, targets, cell_weights(examples.corpora, targets), penalty)
    return weights, bias, {"penalty": penalty, "sharpness": sharpness}


LEARNERS: dict[str, Callable[[Examples, Mapping[str, Any]], Fit]] = {"svm": _svm, "ridge": _ridge}
