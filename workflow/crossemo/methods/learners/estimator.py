"""Any scikit-learn estimator, with a search over its parameters that sees no test item."""

import inspect
import math
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, JsonValue

from crossemo.errors import InputError
from crossemo.methods.examples import Examples
from crossemo.methods.records import Cost, Fitted, Learner
from crossemo.provenance import digest
from crossemo.recogniser.predictors import Estimator
from crossemo.settings import Settings
from crossemo.statistics.agreement import concordance
from crossemo.tasks import CLASSIFICATION

MOST_COMBINATIONS = 1000


def _as_number(given: Any) -> Any:
    """YAML reads 1e-3 as text, and None as the word."""
    if isinstance(given, str) and given[:1].isdigit() and "e" in given.lower():
        try:
            return float(given)
        except ValueError:
            return given
    return None if given == "None" else given


Value = Annotated[JsonValue, BeforeValidator(_as_number)]
Values = Annotated[
    list[Value], BeforeValidator(lambda v: v if isinstance(v, list) else [v]), Field(min_length=1)
]


class EstimatorSettings(Settings):
    estimator: str
    """A class, such as `sklearn.svm.SVC`."""
    params: dict[str, Value] = {}
    """Its parameters."""
    search: dict[str, Values] = {}
    """Values of parameters to choose from, inside the training data."""


def check(settings: EstimatorSettings, task: str) -> str:
    from sklearn.base import is_classifier, is_regressor

    estimator = _made(settings, 0)
    with _blaming(settings):
        estimator.set_params(**{name: values[0] for name, values in settings.search.items()})
    wants_classes = task == CLASSIFICATION.name
    if not (is_classifier if wants_classes else is_regressor)(estimator):
        kind = "classifier" if wants_classes else "regressor"
        raise InputError(f"the estimator {settings.estimator} is no {kind}, as {task} needs")
    if (count := math.prod(map(len, settings.search.values()))) > MOST_COMBINATIONS:
        raise InputError(f"`search` has {count:,} combinations; the limit is {MOST_COMBINATIONS:,}")
    library = sys.modules[type(estimator).__module__.partition(".")[0]]
    source = Path(inspect.getfile(type(estimator)))
    return f"{getattr(library, '__version__', '')} {digest(source.read_bytes())}"


def fit(examples: Examples, settings: EstimatorSettings) -> Fitted:
    from sklearn.metrics import make_scorer
    from sklearn.model_selection import GridSearchCV, PredefinedSplit

    estimator, chosen = _made(settings, examples.seed), {}
    given = ", ".join(f"{name} = {value}" for name, value in settings.params.items())
    remark = f"Its parameters were {given}." if given else ""
    if settings.search:
        if not (trial := examples.trial()):
            raise InputError("`search` needs two training speakers or more, or a dev part")
        score = "balanced_accuracy" if examples.has_classes else make_scorer(concordance)
        folds = PredefinedSplit(trial.folds)
        search = GridSearchCV(
            estimator, settings.search, scoring=score, cv=folds, refit=False, error_score="raise"
        )
        with _blaming(settings):
            chosen = search.fit(trial.examples.features, trial.examples.targets).best_params_
        grid = "; ".join(f"{name} among {values}" for name, values in settings.search.items())
        remark += f" We chose {grid} {trial.how}."
    with _blaming(settings):
        estimator.set_params(**chosen).fit(examples.features, examples.targets)
    sharpness = {"sharpness": Estimator.SHARPNESS} if examples.has_classes else {}
    return Fitted(Estimator(estimator), chosen | sharpness, remark.strip())


def _made(settings: EstimatorSettings, seed: int) -> Any:
    try:
        kind = pkgutil.resolve_name(settings.estimator)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"unknown estimator {settings.estimator!r} ({error}); give its full name, as in"
            " sklearn.svm.SVC"
        ) from None
    if not all(hasattr(kind, method) for method in ("fit", "predict", "get_params")):
        raise InputError(
            f"{settings.estimator} is no scikit-learn estimator that fits and predicts"
        )
    with _blaming(settings):
        estimator = kind(**settings.params)
    if estimator.get_params().get("random_state", 0) is None:
        estimator.set_params(random_state=seed)
    return estimator


@contextmanager
def _blaming(settings: EstimatorSettings) -> Iterator[None]:
    """scikit-learn's own message names the parameter or the fault in the data."""
    try:
        yield
    except (TypeError, ValueError) as error:
        raise InputError(f"the estimator {settings.estimator}: {error}") from None


ESTIMATOR = Learner(
    name="estimator",
    sentence="The estimator {estimator} was fitted.",
    citation="Pedregosa et al. (2011). Scikit-learn: machine learning in Python. JMLR 12.",
    settings=EstimatorSettings,
    fit=fit,
    # Nothing is known of it, so it gets room for copies in float64 and the time of a kernel method.
    cost=lambda items, width: Cost(300 + 24e-6 * items * width, 60 + 2e-9 * items**2 * width),
    check=check,
)
