"""The paper's classifier: Weka's linear SMO on up-sampled data, as one weight vector."""

from typing import Any

import numpy as np
from pydantic import Field

from crossemo.methods.examples import NEVER_HELD_OUT, Examples
from crossemo.methods.learners.svm_primal import solve_primal
from crossemo.methods.records import Cost, Fitted, Learner
from crossemo.recogniser.calibration import fit_factor
from crossemo.recogniser.predictors import Linear
from crossemo.recogniser.variety import held_out_variety
from crossemo.settings import Settings
from crossemo.tasks import CLASSIFICATION

# Beyond this, a Gram matrix and its float64 copy pass 750 MB, and L-BFGS is no slower.
MOST_EXACT_ITEMS = 8000
TRIAL_ITEMS = 400


class SvmSettings(Settings):
    c: float = Field(default=0.05, gt=0)
    """The SVM's cost."""


def fit(examples: Examples, settings: SvmSettings) -> Fitted:
    classes = examples.targets.max() + 1
    machines = _machines(examples.features, examples.targets, classes, settings.c)
    remark = "Each class was set against the rest." if classes > 2 else ""
    return Fitted(machines, _held_out_facts(examples, classes, settings.c), remark)


def _machines(features: np.ndarray, targets: np.ndarray, classes: int, c: float) -> Linear:
    """One class against the rest. Of two classes, the first keeps an output of zero."""
    weights, bias = np.zeros((classes, features.shape[1])), np.zeros(classes)
    for place in range(1 if classes == 2 else 0, classes):
        weights[place], bias[place] = fit_svm(features, targets == place, c)
    return Linear(weights, bias)


def _held_out_facts(examples: Examples, classes: int, c: float) -> dict[str, Any]:
    """A margin is no log odds, so machines on a sample show what held-out margins are worth."""
    if not (trial := examples.trial(TRIAL_ITEMS)):
        return {}
    features, targets, folds = trial.examples.features, trial.examples.targets, trial.folds
    outputs, judged = np.zeros((len(targets), classes)), np.zeros(len(targets), bool)
    for fold in np.unique(folds[folds != NEVER_HELD_OUT]):
        own = folds == fold
        if len(np.unique(targets[~own])) == classes:
            # Fewer items at a higher cost give margins as wide as all of them do.
            dearer = c * len(examples.targets) / np.sum(~own)
            machines = _machines(features[~own], targets[~own], classes, dearer)
            outputs[own], judged[own] = machines.outputs(features[own]), True
    if not judged.any():
        return {}
    outputs, targets = outputs[judged], targets[judged]
    return {
        "calibration": fit_factor(outputs, targets, 1 / np.bincount(targets)[targets]),
        "variety": held_out_variety(outputs, targets, trial.examples.groups[judged], folds[judged]),
    }


def cost(items: float, width: int) -> Cost:
    if items > MOST_EXACT_ITEMS:
        return Cost(100, 4e-7 * items * width)
    return Cost(4e-6 * items * width + 12e-6 * items**2, 2.5e-7 * items**2)


def balancing_weights(positive: np.ndarray) -> np.ndarray:
    """Up-sampling without its random remainder: a minority item weighs n_majority / n_minority."""
    counts = np.bincount(positive, minlength=2)
    return np.asarray(counts.max() / counts[positive.astype(int)])


def fit_svm(features: np.ndarray, positive: np.ndarray, c: float) -> tuple[np.ndarray, float]:
    """Weights and bias on `features` as given, with the min-max scaling folded into them."""
    spread = np.ptp(features, axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    # The unpenalised intercept makes the origin free, and the mean keeps float32 sums exact enough.
    origin = features.mean(axis=0)
    solve = _solve_dual if len(features) <= MOST_EXACT_ITEMS else solve_primal
    weights, intercept = solve(features, origin, scale, positive, c * balancing_weights(positive))
    weights = weights * scale
    return weights, float(intercept - weights @ origin)


def _solve_dual(
    features: np.ndarray,
    origin: np.ndarray,
    scale: np.ndarray,
    positive: np.ndarray,
    costs: np.ndarray,
) -> tuple[np.ndarray, float]:
    from sklearn.svm import SVC

    scaled = features - origin
    scaled *= scale
    machine = SVC(kernel="precomputed", C=1).fit(scaled @ scaled.T, positive, sample_weight=costs)
    duals = np.zeros(len(scaled), scaled.dtype)
    duals[machine.support_] = machine.dual_coef_[0]
    return (duals @ scaled).astype(np.float64), float(machine.intercept_[0])


SVM = Learner(
    name="svm",
    sentence="A linear support vector machine (C = {c}) was fitted on min-max scaled features,"
    " with the minority class weighted up to the majority's size.",
    citation="Chang and Lin (2011). LIBSVM: a library for support vector machines. ACM TIST 2(3).",
    tasks=(CLASSIFICATION.name,),
    settings=SvmSettings,
    fit=fit,
    cost=cost,
)
