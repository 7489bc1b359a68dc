"""From a config to a plan and its specs. Only the Snakemake driver does this."""

from pathlib import Path
from typing import Any

from crossemo.config import Config, Experiment
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.errors import InputError
from crossemo.planning.audit import audit_specs, sound_spec
from crossemo.planning.corpora import (
    Listing,
    audio_specs,
    labels_spec,
    list_corpus,
    plan_corpus,
    speakers_spec,
)
from crossemo.planning.cross_corpus import check_classes, cross_corpus_specs, labelled_dimensions
from crossemo.planning.features import feature_specs
from crossemo.planning.fusion import fusion_specs, rated_dimensions
from crossemo.planning.plan import Plan
from crossemo.planning.report import report_specs
from crossemo.planning.specs import Specs, spell, stored
from crossemo.provenance import digest, provenance


def plan_study(config: Config) -> tuple[Plan, Specs]:
    used = {name for one in config.experiments.values() for name in one.corpora or config.corpora}
    listings = {name: list_corpus(name, config) for name in sorted(used)}
    experiments = {name: _resolve(name, config, listings) for name in sorted(config.experiments)}
    config = config.model_copy(update={"experiments": experiments})
    corpora = {name: plan_corpus(name, listing) for name, listing in listings.items()}

    specs: Specs = {"inspect": provenance("inspect_audio")}
    audio = {}
    for name, listing in listings.items():
        own = audio_specs(name, listing, corpora[name], config)
        audio[name] = digest(spell([own, specs["inspect"]]))
        specs |= own
    check = sound_spec(config.unusable, listings) | {"audio": audio} | provenance("check_audio")
    plan = Plan(config=config, corpora=corpora, audio_check=digest(spell(check)))
    specs[f"check/{plan.audio_check}"] = check
    for name, listing in listings.items():
        awaited = {}
        for kind, spec_of in {"labels": labels_spec, "speakers": speakers_spec}.items():
            spec = spec_of(name, listing, config) | {"audio": audio[name]}
            awaited[kind] = _check_to_wait_for(f"{kind}/{name}", spec, plan)
            specs[f"{kind}/{name}"] = spec | {"audio_check": awaited[kind]}
        corpora[name].audio_checks = awaited

    specs |= audit_specs(plan, listings)
    specs |= feature_specs(plan)
    specs |= cross_corpus_specs(plan, listings)
    specs |= fusion_specs(plan, listings)
    specs |= report_specs(plan, {name: one.description for name, one in listings.items()}, specs)
    return plan, specs


def audio_check_path(check: str) -> str:
    return f"results/work/audio_checks/{check}"


def _check_to_wait_for(name: str, spec: dict[str, Any], plan: Plan) -> str:
    """A changed corpus waits for this run's check of all audio; any other keeps its earlier one.

    One check for all would make every corpus train again whenever any corpus changes.
    """
    last = stored(name)
    earlier = str(last.pop("audio_check", plan.audio_check))
    strict_enough = stored(f"check/{earlier}").get("unusable") in ("stop", plan.config.unusable)
    passed = strict_enough and Path(audio_check_path(earlier)).exists()
    return earlier if passed and spell(last) == spell(spec) else plan.audio_check


def _resolve(name: str, config: Config, listings: dict[str, Listing]) -> Experiment:
    experiment = config.experiments[name]
    corpora = sorted(experiment.corpora or config.corpora)
    # A config of one corpus and no experiments can still be audited.
    if len(corpora) < 2 and "experiments" in config.model_fields_set:
        raise InputError(f"experiment {name!r} needs two corpora or more, and has {corpora[0]!r}")
    experiment = experiment.model_copy(update={"corpora": corpora})
    if isinstance(experiment, CrossCorpusSettings):
        asked = list(experiment.dimensions) if "dimensions" in experiment.model_fields_set else None
        dimensions = labelled_dimensions(name, corpora, asked, listings)
        experiment = experiment.model_copy(update={"dimensions": dimensions})
        check_classes(name, experiment, listings)
    elif "dimensions" not in experiment.model_fields_set:
        dimensions = rated_dimensions(name, corpora, config.corpora, listings)
        experiment = experiment.model_copy(update={"dimensions": dimensions})
    return experiment
