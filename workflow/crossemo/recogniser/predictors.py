"""What a learner leaves behind: something that turns normalised features into outputs."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np


@dataclass(frozen=True, eq=False)
class Linear:
    """A row of weights and a bias for each output."""

    weights: np.ndarray
    bias: np.ndarray

    def outputs(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(features @ self.weights.T.astype(np.float32) + self.bias)


@dataclass(frozen=True, eq=False)
class Estimator:
    """A fitted scikit-learn estimator."""

    estimator: Any
    # Its logits are divided by this, to have the range of a ridge's outputs, as adaptations expect.
    SHARPNESS: ClassVar[float] = 10.0
    LEAST_PROBABILITY: ClassVar[float] = 1e-6

    def outputs(self, features: np.ndarray) -> np.ndarray:
        if not hasattr(self.estimator, "classes_"):
            return np.asarray(self.estimator.predict(features), float).reshape(-1, 1)
        logits = self._logits(features)
        return np.asarray(logits - logits.mean(axis=1, keepdims=True)) / self.SHARPNESS

    def _logits(self, features: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator, "decision_function"):
            values = np.asarray(self.estimator.decision_function(features), float)
            return np.column_stack([0 * values, values]) if values.ndim == 1 else values
        if hasattr(self.estimator, "predict_proba"):
            shares = self.estimator.predict_proba(features)
        else:
            shares = self.estimator.predict(features)[:, None] == self.estimator.classes_
        return np.asarray(np.log(shares + self.LEAST_PROBABILITY), float)


Predictor = Linear | Estimator
