"""The paper's classifier: Weka's linear SMO on up-sampled data, as one weight vector."""

import numpy as np
from sklearn.svm import SVC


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
    scaled = features - origin
    scaled *= scale
    machine = SVC(kernel="precomputed", C=c)
    machine.fit(scaled @ scaled.T, positive, sample_weight=balancing_weights(positive))
    duals = np.zeros(len(scaled), scaled.dtype)
    duals[machine.support_] = machine.dual_coef_[0]
    weights = (duals @ scaled).astype(np.float64) * scale
    return weights, float(machine.intercept_[0] - weights @ origin)
