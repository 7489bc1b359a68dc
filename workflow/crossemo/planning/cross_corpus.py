"""Plans the cross-corpus study, and refuses what cannot give a number."""

import logging
from collections.abc import Mapping

from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.dimensions import class_column
from crossemo.errors import InputError
from crossemo.planning.corpora import Listing
from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import provenance

logger = logging.getLogger(__name__)


def labelled_dimensions(
    name: str, corpora: list[str], asked: list[str] | None, listings: Mapping[str, Listing]
) -> list[str]:
    """The dimensions that were asked for or, by default, those that every corpus labels."""
    kept, causes = [], []
    for dimension in asked or ("arousal", "valence"):
        if lacking := [one for one in corpora if _classes(listings[one], dimension) == set()]:
            causes.append(f"corpus {lacking[0]!r} has no {dimension} labels")
        else:
            kept.append(dimension)
    if causes and (asked or not kept):
        raise InputError(f"experiment {name!r}: {', and '.join(causes)}")
    if causes:
        logger.warning("crossemo: experiment %r runs on %s only: %s", name, kept[0], causes[0])
    return kept


def check_classes(
    name: str, experiment: CrossCorpusSettings, listings: Mapping[str, Listing]
) -> None:
    for corpus in experiment.corpora or ():
        for dimension in experiment.dimensions:
            classes = _classes(listings[corpus], dimension)
            if classes and len(classes) == 1:
                raise InputError(
                    f"experiment {name!r}: corpus {corpus!r} has one class of {dimension}, as all"
                    f" its items are {min(classes)!r}. Check its labels, `mapping` and `threshold`,"
                    " or leave it out of the experiment's `corpora`"
                )


def cross_corpus_specs(plan: Plan) -> Specs:
    specs: Specs = {}
    for name, experiment in plan.cross_corpus.items():
        shared = {"features": plan.features_of(name), "dimensions": experiment.dimensions}
        specs[f"rank/{name}"] = shared | provenance("rank_items")
        specs[f"train/{name}"] = (
            shared
            | experiment.model_dump(include={"selector", "svm"})
            | {"seed": plan.config.seed}
            | provenance("train_model")
        )
        specs[f"predict/{name}"] = {"percents": experiment.percents} | provenance("predict_pair")
    return specs


def _classes(listing: Listing, dimension: str) -> set[str] | None:
    """A corpus's classes, or None until it is fetched."""
    return set(listing.labels[class_column(dimension)]) - {None} if listing.labels else None
