"""Ridge regression on class indicators or ratings, with its penalty chosen on held-out items."""

import logging
from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
import scipy
from pydantic import Field

from crossemo.core.settings import Settings
from crossemo.errors import InputError
from crossemo.evaluation.statistics.agreement import concordance
from crossemo.evaluation.tasks import CLASSIFICATION, REGRESSION
from crossemo.models.dataset import NEVER_HELD_OUT, Dataset, Validation
from crossemo.models.model import Cost, Linear
from crossemo.models.variety import held_out_variety

# A class with a handful of items in one corpus must not weigh as much as a full one.
PRIOR_ITEMS = 5
# The penalty is chosen on a sample of this size, so that its cost does not grow.
TUNING_ITEMS = 2400
# Past this, more items of the same corpora no longer make a smaller penalty safe.
MOST_SAMPLING = 3
INVERSE_TEMPERATURES = (1.0, 12.0)
# Where one speaker leaves nothing to hold out.
UNTUNED_INVERSE_TEMPERATURE = 6.0
CORPUS_SPREAD = 3
TOLERANCE = 1e-4
BLOCK_BYTES = 2**21
NUISANCE = (
    "A training corpus of one class served as nuisance variation: it was centred among the others"
    " and given their mean target."
)

logger = logging.getLogger(__name__)


class RidgeSettings(Settings):
    penalties: list[Annotated[float, Field(ge=1e-6)]] = Field(
        default=[3e-4, 1e-3, 3e-3], min_length=1
    )
    """The penalties to choose from, inside the training data."""
    nuisance: bool = False
    """A training corpus of one class, such as plain reading, only shows what to ignore."""


class Ridge(Linear):
    name = "ridge"
    sentence = "A ridge regression was fitted."
    Settings = RidgeSettings
    takes_soft_labels = balances_corpora = True

    def fit(self, train: Dataset) -> None:
        penalties = sorted(set(self.settings.penalties))
        chosen: dict[str, Any] = {"penalty": penalties[len(penalties) // 2]}
        self.remark = f"Its penalty was {chosen['penalty']:g}."
        nuisance = one_class_corpora(train) if self.settings.nuisance else []
        if validation := train.validation(TUNING_ITEMS, always_trained=nuisance):
            sampling = max(1, len(train) / TUNING_ITEMS)
            chosen = tune_ridge(validation, penalties, sampling, nuisance)
            if len(penalties) > 1:
                among = ", ".join(map(str, penalties))
                self.remark = f"Its penalty was chosen among {among} {validation.how}."
        self.remark = "\n".join([self.remark, *_balancing(train)])
        if nuisance:
            train = as_nuisance(train, nuisance)
            self.remark += f"\n{NUISANCE}"
        # Those that keep none come last, and stay where the rest of the test corpus will be.
        if apart := np.count_nonzero(train.keeps_offset):
            spread_corpora(train.vectors[:apart], train.corpora[:apart])
        weights, ideal = item_weights(train), train.targets[0].ideal
        vectors, self.bias = fit_ridge(train.vectors, ideal, weights, chosen["penalty"])
        self.weights = vectors.astype(np.float32)
        if train.has_classes:
            priors = [float(f"{prior:.3g}") for prior in weights @ ideal]
            chosen = {
                "inverse_temperature": UNTUNED_INVERSE_TEMPERATURE,
                **chosen,
                "priors": priors,
            }
        else:
            self.bias = self.bias + weights @ ideal
        self.chosen = chosen

    @classmethod
    def cost(cls, items: float, width: int, settings: RidgeSettings) -> Cost:
        tuned = min(items, TUNING_ITEMS)
        seconds = 1e-6 * tuned**2 + 1.2e-7 * items * width
        return Cost(4e-6 * tuned * width + 40e-6 * tuned**2, seconds)


def _balancing(train: Dataset) -> list[str]:
    """For the Methods text: what `item_weights` and `spread_corpora` do to this dataset."""
    by_class = f"Within a corpus, an item of a class of n items weighed 1 / (n + {PRIOR_ITEMS})."
    spread = (
        "Before the fit, the training corpora were moved apart: each item was shifted by"
        f" {CORPUS_SPREAD} times the offset of its corpus's mean from the mean of those means."
    )
    return [
        *[by_class] * train.has_classes,
        *["Each training corpus weighed alike."] * (len(set(train.corpora)) > 1),
        *[spread] * (len(set(train.corpora[train.keeps_offset])) > 1),
    ]


def item_weights(data: Dataset) -> np.ndarray:
    """They sum to 1. Beside the dataset's own, each corpus weighs alike, and each class in it."""
    weights = np.empty(len(data))
    for corpus in np.unique(data.corpora):
        rows = data.corpora == corpus
        classes = data.labels[rows] if data.has_classes else np.zeros(rows.sum(), int)
        weights[rows] = 1 / (np.bincount(classes)[classes] + PRIOR_ITEMS)
        weights[rows] *= data.weights[rows] / weights[rows].sum()
    return weights / weights.sum()


def one_class_corpora(data: Dataset) -> list[int]:
    corpora = np.unique(data.corpora)
    found = [int(corpus) for corpus in corpora if not np.ptp(data.labels[data.corpora == corpus])]
    if len(found) == len(corpora):
        raise InputError("`ridge.nuisance` needs a training corpus that has several classes")
    return found


def as_nuisance(data: Dataset, nuisance: Sequence[int], at_origin: bool = False) -> Dataset:
    """A fit then learns to ignore how these corpora's items differ. Their vectors move in place."""
    means = {
        corpus: data.vectors.mean(0, np.float64, where=(data.corpora == corpus)[:, None])
        for corpus in np.unique(data.corpora)
    }
    centre = 0 if at_origin else np.mean([means[c] for c in means if c not in nuisance], axis=0)
    for corpus in nuisance:
        data.vectors[data.corpora == corpus] += (centre - means[corpus]).astype(np.float32)
    [target], labelled = data.targets, ~np.isin(data.corpora, nuisance)
    mean = np.average(target.ideal, axis=0, weights=item_weights(data) * labelled)
    ideal = np.where(labelled[:, None], target.ideal, mean)
    return data.replace(targets=(target._replace(ideal=ideal),))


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


def tune_ridge(
    validation: Validation,
    penalties: Sequence[float],
    sampling: float = 1,
    nuisance: Sequence[int] = (),
) -> dict[str, Any]:
    """The penalty with the best held-out CCC or log loss, and what its held-out outputs show.

    `sampling` is how many times as many items the final fit has. A penalty weighs against the mean
    loss, so a sample needs one that is as many times as large.
    """
    data, folds, _ = validation
    # Among the others, a nuisance corpus would give away where the held-out one lies.
    data = as_nuisance(data, nuisance, at_origin=True) if nuisance else data
    labelled = ~np.isin(data.corpora, nuisance)
    judged, weights = labelled & (folds != NEVER_HELD_OUT), item_weights(data)
    truth, ideal = data.labels[judged], data.targets[0].ideal
    mean = weights @ ideal
    gram = (data.vectors @ data.vectors.T).astype(float) / data.vectors.shape[1]
    # The intercept.
    gram += np.outer(labelled, labelled)

    def log_loss(inverse_temperature: float, outputs: np.ndarray) -> float:
        logs = scipy.special.log_softmax(inverse_temperature * outputs, axis=1)
        return float(-weights[judged] @ logs[np.arange(len(truth)), truth])

    @cache
    def tried(penalty: float) -> tuple[float, dict[str, float], np.ndarray]:
        penalised = gram + np.diag(penalty / weights)
        outputs = held_out_outputs(penalised, ideal - mean, folds)[judged]
        if not data.has_classes:
            return -np.nan_to_num(concordance(truth, outputs[:, 0] + mean)), {}, outputs
        best = scipy.optimize.minimize_scalar(
            log_loss, bounds=INVERSE_TEMPERATURES, args=(outputs,)
        )
        # Rounded, so that the order of a sum on another machine does not show.
        return best.fun, {"inverse_temperature": round(float(best.x), 1)}, outputs

    penalty = penalties[0]
    if len(penalties) > 1:
        penalty = min(penalties, key=lambda value: tried(value * min(sampling, MOST_SAMPLING))[0])
    _, temperature, outputs = tried(penalty)
    strata = (CLASSIFICATION if data.has_classes else REGRESSION).strata(truth)
    known = strata, np.asarray(data.groups)[judged], folds[judged]
    return {"penalty": penalty, "variety": held_out_variety(outputs, *known), **temperature}


def held_out_outputs(penalised: np.ndarray, ideal: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """What a ridge fitted without each fold gives for that fold, from one inverse."""
    inverse = scipy.linalg.inv(penalised, assume_a="pos")
    duals, outputs = inverse @ ideal, ideal.copy()
    for fold in np.unique(folds[folds != NEVER_HELD_OUT]):
        rows = folds == fold
        outputs[rows] -= scipy.linalg.solve(
            inverse[np.ix_(rows, rows)], duals[rows], assume_a="pos"
        )
    return outputs
