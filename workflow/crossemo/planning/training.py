"""What a training job needs, from the size of its corpora."""

from collections.abc import Sequence

from crossemo.planning.plan import Plan

# The sizes up to which the SVM and the ridge's tuning hold a Gram matrix, as in their modules.
GRAM_ITEMS = {"svm": 8000, "ridge": 2400}


def training_mb(
    plan: Plan, name: str, corpora: Sequence[str], percent: int | str, target: str | None = None
) -> float:
    """The kept rows, one corpus's file, and the solver's own matrices."""
    experiment, features = plan.cross_corpus[name], plan.features_of(name)
    sizes = [plan.matrix_mb(features, corpus) for corpus in corpora]
    items, kept_mb = _kept(plan, name, corpora, percent)
    gram = min(items, GRAM_ITEMS[experiment.learner])
    solver = kept_mb * gram / items + (12e-6 if experiment.learner == "svm" else 40e-6) * gram**2
    peak = kept_mb + max(*sizes, solver)
    if int(percent) < 100:
        # A selector may hold a normalised copy of a corpus, before the pool exists.
        peak = max(peak, 3 * max(sizes))
    if target and experiment.selects_by_target(int(percent)):
        peak = max(peak, plan.matrix_mb(features, target)) + 150
    return peak + 100


def training_seconds(plan: Plan, name: str, corpora: Sequence[str], percent: int | str) -> float:
    experiment = plan.cross_corpus[name]
    items, kept_mb = _kept(plan, name, corpora, percent)
    if experiment.learner == "ridge":
        fit = 3 + 0.03 * kept_mb
    else:
        fit = 2.5e-7 * items**2 if items <= GRAM_ITEMS["svm"] else 0.1 * kept_mb
    # One SVM per category, of which corpora share up to about seven.
    return fit * sum(7 if dimension == "emotion" else 1 for dimension in experiment.dimensions)


def _kept(plan: Plan, name: str, corpora: Sequence[str], percent: int | str) -> tuple[float, float]:
    items = sum(plan.corpora[corpus].items for corpus in corpora) * int(percent) / 100
    return items, items * plan.feature_sets[plan.features_of(name)].width * 4e-6
