"""Ridge regression on class indicators, with its penalty chosen inside the training corpora."""

import logging
from collections.abc import Sequence

import numpy as np
from scipy.linalg import inv, solve
from scipy.optimize import minimize_scalar
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import log_softmax

# A class with a handful of items in one corpus must not weigh as much as a full one.
PRIOR_ITEMS = 5
# The penalty is chosen on a sample of this size, so that its cost does not grow.
TUNING_ITEMS = 2400
SHARPNESS_RANGE = (1.0, 12.0)
CORPUS_SPREAD = 3
TOLERANCE = 1e-4
BLOCK_BYTES = 2**21

logger = logging.getLogger(__name__)


def cell_weights(corpora: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Item weights that sum to 1, alike for each corpus and for each class within it."""
    weights = np.empty(len(targets))
    for corpus in np.unique(corpora):
        own = corpora == corpus
        weights[own] = 1 / (np.bincount(targets[own])[targets[own]] + PRIOR_ITEMS)
        weights[own] /= weights[own].sum()
    return weights / weights.sum()


def spread_corpora(features: np.ndarray, corpora: np.ndarray) -> None:
    """Move corpora apart in place, so that a fit learns to ignore what sets a new corpus off."""
    parts = np.split(features, np.flatnonzero(np.diff(corpora)) + 1)
    means = np.array([part.mean(axis=0, dtype=np.float64) for part in parts])
    for part, offset in zip(parts, means - means.mean(axis=0), strict=True):
        part += (CORPUS_SPREAD * offset).astype(np.float32)


def fit_ridge(
    features: np.ndarray, targets: np.ndarray, weights: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """A weight vector and a bias per class, by conjugate gradients in time linear in the items."""
    width, classes = features.shape[1], targets.max() + 1
    weights = weights.astype(np.float32)
    centre = weights @ features
    step = max(1, BLOCK_BYTES // features[0].nbytes)

    def normal_equations(flat: np.ndarray) -> np.ndarray:
        vectors = flat.reshape(classes, width).astype(np.float32)
        total = penalty * width * vectors - np.outer(vectors @ centre, centre)
        # Both products use a block while it is in the cache.
        for start in range(0, len(features), step):
            block = features[start : start + step]
            total += ((block @ vectors.T).T * weights[start : start + step]) @ block
        return np.asarray(total, np.float64).ravel()

    right = (_centred_indicators(targets, weights).T * weights).astype(np.float32) @ features
    operator = LinearOperator((right.size, right.size), normal_equations, dtype=np.float64)
    solution, failed = cg(operator, right.ravel().astype(np.float64), rtol=TOLERANCE, maxiter=1000)
    if failed:
        logger.warning("the ridge had not converged after %d iterations", failed)
    vectors = solution.reshape(classes, width)
    return vectors, -vectors @ centre


def tune_ridge(
    features: np.ndarray,
    targets: np.ndarray,
    corpora: np.ndarray,
    folds: np.ndarray,
    penalties: Sequence[float],
    random: np.random.Generator,
) -> tuple[float, float]:
    """The penalty, and the factor that makes outputs logits, with the least held-out log loss."""
    each = TUNING_ITEMS // len(np.unique(corpora))
    rows = np.concatenate(
        [random.permutation(np.flatnonzero(corpora == one))[:each] for one in np.unique(corpora)]
    )
    weights = cell_weights(corpora[rows], targets[rows])
    sample = features[rows]
    # The constant is the intercept.
    gram = (sample @ sample.T).astype(np.float64) / sample.shape[1] + 1
    indicators = _centred_indicators(targets[rows], weights)

    def log_loss(sharpness: float, outputs: np.ndarray) -> float:
        logs = log_softmax(sharpness * outputs, axis=1)
        return float(-weights @ logs[np.arange(len(rows)), targets[rows]])

    results = []
    for penalty in penalties:
        outputs = held_out_outputs(gram + np.diag(penalty / weights), indicators, folds[rows])
        best = minimize_scalar(log_loss, bounds=SHARPNESS_RANGE, args=(outputs,))
        # Rounded, so that the order of a sum on another machine does not show.
        results.append((best.fun, penalty, round(float(best.x), 1)))
    return min(results)[1:]


def held_out_outputs(
    penalised: np.ndarray, indicators: np.ndarray, folds: np.ndarray
) -> np.ndarray:
    """What a ridge fitted without each fold gives for that fold, from one inverse."""
    inverse = inv(penalised, assume_a="pos")
    duals, outputs = inverse @ indicators, indicators.copy()
    for fold in np.unique(folds):
        own = folds == fold
        outputs[own] -= solve(inverse[np.ix_(own, own)], duals[own], assume_a="pos")
    return outputs


def _centred_indicators(targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    indicators = np.eye(targets.max() + 1)[targets]
    return np.asarray(indicators - weights @ indicators)
