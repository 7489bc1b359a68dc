"""The paper's classifier: Weka's linear SMO on up-sampled data, as one weight vector."""

import numpy as np
from sklearn.svm import SVC

from crossemo.cross_corpus.linear_time import solve_primal

# Beyond this, a Gram matrix and its float64 copy pass 750 MB, and L-BFGS is no slower.
MOST_EXACT_ITEMS = 8000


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
    scaled = features - origin
    scaled *= scale
    machine = SVC(kernel="precomputed", C=1).fit(scaled @ scaled.T, positive, sample_weight=costs)
    duals = np.zeros(len(scaled), scaled.dtype)
    duals[machine.support_] = machine.dual_coef_[0]
    return (duals @ scaled).astype(np.float64), float(machine.intercept_[0])
