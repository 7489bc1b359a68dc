"""Ridge regression on class indicators or ratings, with its penalty chosen on held-out items."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
import scipy
from pydantic import Field

from crossemo.methods.examples import NEVER_HELD_OUT, Examples, Trial
from crossemo.methods.records import Cost, Fitted, Learner
from crossemo.recogniser.predictors import Linear
from crossemo.recogniser.variety import held_out_variety
from crossemo.settings import Settings
from crossemo.statistics.agreement import concordance

# A class with a handful of items in one corpus must not weigh as much as a full one.
PRIOR_ITEMS = 5
# Nor must a few lent clips weigh as a whole corpus, or the fit learns their speakers.
CORPUS_ITEMS = 200
# The penalty is chosen on a sample of this size, so that its cost does not grow.
TUNING_ITEMS = 2400
# Past this, more items of the same corpora no longer make a smaller penalty safe.
MOST_SAMPLING = 3
SHARPNESS_RANGE = (1.0, 12.0)
# Where one speaker leaves nothing to hold out.
UNTUNED_SHARPNESS = 6.0
CORPUS_SPREAD = 3
TOLERANCE = 1e-4
BLOCK_BYTES = 2**21

logger = logging.getLogger(__name__)


class RidgeSettings(Settings):
    penalties: list[Annotated[float, Field(ge=1e-6)]] = Field(
        default=[3e-4, 1e-3, 3e-3], min_length=1
    )
    """The penalties to choose from, inside the training data."""


def fit(examples: Examples, settings: RidgeSettings) -> Fitted:
    penalties = sorted(set(settings.penalties))
    chosen: dict[str, Any] = {"penalty": penalties[len(penalties) // 2]}
    remark = f"Its penalty was {chosen['penalty']:g}."
    if trial := examples.trial(TUNING_ITEMS):
        chosen = tune_ridge(trial, penalties, max(1, len(examples.targets) / TUNING_ITEMS))
        if len(penalties) > 1:
            remark = f"Its penalty was chosen among {', '.join(map(str, penalties))} {trial.how}."
    if examples.offsets_remain:
        # Lent clips stay where the rest of the test corpus will be.
        others = np.count_nonzero(examples.corpora != examples.lent)
        spread_corpora(examples.features[:others], examples.corpora[:others])
    weights, ideal = item_weights(examples), _ideal_outputs(examples)
    vectors, bias = fit_ridge(examples.features, ideal, weights, chosen["penalty"])
    if not examples.has_classes:
        return Fitted(Linear(vectors, bias + weights @ ideal), chosen, remark)
    shares = [float(f"{share:.3g}") for share in weights @ ideal]
    chosen = {"sharpness": UNTUNED_SHARPNESS, **chosen, "shares": shares}
    return Fitted(Linear(vectors, bias), chosen, remark)


def item_weights(examples: Examples) -> np.ndarray:
    """Weights that sum to 1, alike for each corpus and for each class within it."""
    weights = np.empty(len(examples.targets))
    for corpus in np.unique(examples.corpora):
        own = examples.corpora == corpus
        classes = examples.targets[own] if examples.has_classes else np.zeros(own.sum(), int)
        weights[own] = 1 / (np.bincount(classes)[classes] + PRIOR_ITEMS)
        weights[own] /= weights[own].sum()
        if corpus == examples.lent:
            weights[own] *= min(1, own.sum() / CORPUS_ITEMS)
    return weights / weights.sum()


def spread_corpora(features: np.ndarray, corpora: np.ndarray) -> None:
    """Move corpora apart in place, so that a fit learns to ignore what sets a new corpus off."""
    parts = np.split(features, np.flatnonzero(np.diff(corpora)) + 1)
    means = np.array([part.mean(axis=0, dtype=np.float64) for part in parts])
    for part, offset in zip(parts, means - means.mean(axis=0), strict=True):
        part += (CORPUS_SPREAD * offset).astype(np.float32)


def fit_ridge(
    features: np.ndarray, ideal: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights and a bias for each centred column of `ideal`, in time linear in the items."""
    width, outputs = features.shape[1], ideal.shape[1]
    weights = weights.astype(np.float32)
    centre = weights @ features
    step = max(1, BLOCK_BYTES // features[0].nbytes)

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        vectors = flat.reshape(outputs, width).astype(np.float32)
        total = penalty * width * vectors - np.outer(vectors @ centre, centre)
        # Both products use a block while it is in the cache.
        for start in range(0, len(features), step):
            block = features[start : start + step]
            total += ((block @ vectors.T).T * weights[start : start + step]) @ block
        return np.asarray(total, np.float64).ravel()

    solvers = scipy.sparse.linalg
    right = ((ideal - weights @ ideal).T * weights).astype(np.float32) @ features
    operator = solvers.LinearOperator((right.size, right.size), normal_equations, dtype=np.float64)
    solution, failed = solvers.cg(
        operator, right.ravel().astype(float), rtol=TOLERANCE, maxiter=1000
    )
    if failed:
        logger.warning("the ridge had not converged after %d iterations", failed)
    vectors = solution.reshape(outputs, width)
    return vectors, -vectors @ centre


def tune_ridge(trial: Trial, penalties: Sequence[float], sampling: float = 1) -> dict[str, Any]:
    """The penalty with the best held-out CCC or log loss, and what its held-out outputs show.

    `sampling` is how many times as many items the final fit has. A penalty weighs against the mean
    loss, so a sample needs one that is as many times as large.
    """
    examples, judged = trial.examples, trial.folds != NEVER_HELD_OUT
    weights, ideal, truth = (
        item_weights(examples),
        _ideal_outputs(examples),
        examples.targets[judged],
    )
    mean = weights @ ideal
    # The constant is the intercept.
    gram = (examples.features @ examples.features.T).astype(float) / examples.features.shape[1] + 1

    def log_loss(sharpness: float, outputs: np.ndarray) -> float:
        logs = scipy.special.log_softmax(sharpness * outputs, axis=1)
        return float(-weights[judged] @ logs[np.arange(len(truth)), truth])

    @cache
    def tried(penalty: float) -> tuple[float, dict[str, float], np.ndarray]:
        penalised = gram + np.diag(penalty / weights)
        outputs = held_out_outputs(penalised, ideal - mean, trial.folds)[judged]
        if not examples.has_classes:
            return -np.nan_to_num(concordance(truth, outputs[:, 0] + mean)), {}, outputs
        best = scipy.optimize.minimize_scalar(log_loss, bounds=SHARPNESS_RANGE, args=(outputs,))
        # Rounded, so that the order of a sum on another machine does not show.
        return best.fun, {"sharpness": round(float(best.x), 1)}, outputs

    penalty = penalties[0]
    if len(penalties) > 1:
        penalty = min(penalties, key=lambda one: tried(one * min(sampling, MOST_SAMPLING))[0])
    _, sharpness, outputs = tried(penalty)
    known = examples.task.strata(truth), examples.groups[judged], trial.folds[judged]
    return {"penalty": penalty, "variety": held_out_variety(outputs, *known), **sharpness}


def held_out_outputs(penalised: np.ndarray, ideal: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """What a ridge fitted without each fold gives for that fold, from one inverse."""
    inverse = scipy.linalg.inv(penalised, assume_a="pos")
    duals, outputs = inverse @ ideal, ideal.copy()
    for fold in np.unique(folds[folds != NEVER_HELD_OUT]):
        own = folds == fold
        outputs[own] -= scipy.linalg.solve(inverse[np.ix_(own, own)], duals[own], assume_a="pos")
    return outputs


def _ideal_outputs(examples: Examples) -> np.ndarray:
    """Unlike the task's, these keep a column for a class that a sample has lost."""
    if examples.has_classes:
        return np.asarray(np.eye(examples.targets.max() + 1)[examples.targets])
    return examples.targets[:, None]


def cost(items: float, width: int) -> Cost:
    tuned = min(items, TUNING_ITEMS)
    return Cost(4e-6 * tuned * width + 40e-6 * tuned**2, 1e-6 * tuned**2 + 1.2e-7 * items * width)


RIDGE = Learner(
    name="ridge",
    sentence="A ridge regression was fitted, in which corpora weighed alike, as did their classes"
    " where there are any.",
    settings=RidgeSettings,
    fit=fit,
    cost=cost,
)
