"""Plans the cross-corpus study, and refuses what cannot give a number."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from crossemo.cross_corpus.label_checks import check_speakers_vary, shared_emotions
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.dimensions import EMOTION, class_column
from crossemo.errors import InputError
from crossemo.export import data_kind
from crossemo.planning.corpora import Listing
from crossemo.planning.plan import Plan
from crossemo.planning.specs import Specs
from crossemo.provenance import provenance
from crossemo.recogniser.modes import ALONE, BATCH, SPEAKERS
from crossemo.scoring.systems import POOLED, VOTE, WITHIN

# The settings that decide a fitted model, beside its features, dimensions and share.
FITTING = {"normalisation", "selector", "learner", "svm", "ridge", "quadrants"}

logger = logging.getLogger(__name__)


def labelled_dimensions(
    name: str, corpora: list[str], asked: Sequence[str] | None, listings: Mapping[str, Listing]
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
            if experiment.normalisation == "speaker" and (labels := listings[corpus].labels):
                said = labels[class_column(dimension)]
                check_speakers_vary(corpus, dimension, labels["speaker"], said)
        labels = listings[corpus].labels
        if WITHIN in experiment.training and labels and len(set(labels["group"])) < 2:
            raise InputError(
                f"experiment {name!r}: corpus {corpus!r} has one speaker or group, and"
                " `training: within` needs two"
            )


def cross_corpus_specs(plan: Plan, listings: Mapping[str, Listing]) -> Specs:
    """A spec names the corpora only where its job takes them all, so a new one redoes no more."""
    specs: Specs = {}
    for name, experiment in plan.cross_corpus.items():
        corpora = {"corpora": experiment.corpora}
        shared = {"features": plan.features_of(name), "dimensions": experiment.dimensions}
        fitting = shared | experiment.model_dump(include=FITTING) | {"seed": plan.config.seed}
        applying = experiment.model_dump(include={"percents", "normalisation", "adaptation"})
        specs[f"rank/{name}"] = shared | provenance("rank_items")
        specs[f"train/{name}"] = fitting | provenance("train_model", "train_for_target")
        specs[f"pool/{name}"] = specs[f"train/{name}"] | corpora
        specs[f"predict/{name}"] = applying | provenance("predict_pair")
        specs[f"vote/{name}"] = corpora | provenance("count_votes")
        specs[f"within/{name}"] = (
            fitting | applying | {"folds": experiment.folds} | provenance("cross_validate")
        )
        final = fitting | corpora | provenance("train_final")
        specs[f"final/adapted/{name}"] = final | {"percent": experiment.final_percent}
        specs[f"final/alone/{name}"] = specs[f"final/adapted/{name}"] | {
            "normalisation": "training"
        }
        specs[f"model/{name}"] = _model_spec(plan, name, listings)
        if EMOTION in experiment.dimensions:
            specs[f"emotions/{name}"] = _emotions_spec(name, plan.corpora_of(name), listings)
    specs["advice"] = provenance("advise") | {
        "experiments": {
            name: one.model_dump(include={"corpora", "dimensions", "percents"})
            | {"synthetic": plan.synthetic(name), "test_audio_used": one.uses_test_audio}
            | {"predictions": f"results/predictions/{name}/{{train}}/{{test}}.parquet"}
            for name, one in plan.cross_corpus.items()
            if one.advice
        }
    }
    return specs


def _emotions_spec(
    name: str, corpora: list[str], listings: Mapping[str, Listing]
) -> dict[str, Any]:
    """The shared categories or, until every corpus is fetched, the corpora that will tell."""
    known = {one: labels[EMOTION] for one in corpora if (labels := listings[one].labels)}
    if len(known) < len(corpora):
        return {"corpora": corpora} | provenance("share_emotions")
    try:
        return {"emotions": shared_emotions(known)}
    except InputError as error:
        raise InputError(f"experiment {name!r}: {error}") from None


def _model_spec(plan: Plan, name: str, listings: Mapping[str, Listing]) -> dict[str, Any]:
    experiment, feature_set = plan.cross_corpus[name], plan.feature_sets[plan.features_of(name)]
    modes = {ALONE: {"normalisation": "training", "adaptation": "none"}}
    adapted = experiment.model_dump(include={"normalisation", "adaptation"})
    modes |= {BATCH: adapted} if experiment.adapts else {}
    modes |= {SPEAKERS: adapted} if experiment.by_speaker else {}
    described = {corpus: listings[corpus].description for corpus in plan.corpora_of(name)}
    return {
        "experiment": name,
        "data": data_kind(plan.synthetic(name)),
        "training": experiment.model_dump(include=FITTING)
        | {
            "percent": experiment.final_percent,
            "as": POOLED if POOLED in experiment.training else VOTE,
        },
        "modes": modes,
        "features": {
            "name": plan.features_of(name),
            "definition": feature_set.portable(),
            "fingerprint": feature_set.fingerprint(),
            "licence": feature_set.licence,
            "citation": feature_set.citation,
        },
        "corpora": {
            corpus: {"licence": about.licence or "not stated", "citation": about.citation}
            for corpus, about in described.items()
        },
        **provenance("build_model"),
    }


def _classes(listing: Listing, dimension: str) -> set[str] | None:
    """A corpus's classes, or None until it is fetched."""
    return set(listing.labels[class_column(dimension)]) - {None} if listing.labels else None
