"""The jobs that train an experiment's models, and predict its test corpora."""

import importlib.util
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from crossemo.core.plugins import files_beside
from crossemo.core.provenance import LIBRARY
from crossemo.errors import InputError
from crossemo.evaluation.scoring.systems import SINGLE, VOTE, WITHIN
from crossemo.evaluation.tasks import Target
from crossemo.features.file_settings import file_for
from crossemo.models.model import Cost
from crossemo.models.recogniser.published import Published
from crossemo.models.registry import FILES
from crossemo.pipeline.planning.jobs import Job, Needs
from crossemo.pipeline.planning.stages import features
from crossemo.pipeline.planning.stages.audit import find_copies
from crossemo.pipeline.planning.stages.corpora import (
    inspect_audio,
    list_labels,
    list_reference,
)
from crossemo.pipeline.planning.stages.experiment_inputs import (
    degradation_of,
    labels_of,
    matrix,
    name_classes,
    speakers_of,
    targets_of,
    views_of,
)
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.studies.cross_corpus import costs
from crossemo.studies.cross_corpus.directions import Direction, directions
from crossemo.studies.cross_corpus.fits import side_of
from crossemo.studies.cross_corpus.runs import Variant
from crossemo.studies.cross_corpus.variants import KINDS, uses_target_labels, variants_of

LONGEST_POOL_NAME = 60


@cache
def systems_of(experiment: Experiment) -> list[tuple[Experiment, Direction]]:
    """Each direction of the experiment itself, and then those of its variants."""
    settings = experiment.settings
    found = [(experiment, direction) for direction in directions(settings)]
    for variant, tried_in in variants_of(settings):
        varied = _varied(experiment, variant)
        found += [(varied, direction) for direction in tried_in]
    return found


@cache
def train_model(
    study: Study,
    experiment: Experiment,
    corpora: tuple[str, ...],
    percent: int,
    test: str | None = None,
) -> Job:
    """`test` is the corpus that it will be tested on. Most models are the same for any."""
    settings, variant = experiment.settings, experiment.variant
    if variant and not KINDS[variant.kind].runs:
        return train_model(study, replace(experiment, variant=None), corpora, percent, test)
    in_folds, with_labels = corpora == (test,) and not settings.split, uses_target_labels(variant)
    sees_test = settings.fits_with_test_audio(percent) and not experiment.is_final
    if test and not (in_folds or with_labels or sees_test):
        return train_model(study, experiment, corpora, percent)
    side = side_of(settings, study.config.seed, percent, in_folds, variant)
    test, name = None if in_folds else test, experiment.features
    conditions = None, *settings.augment
    copies = [degradation_of(study, experiment, condition) for condition in conditions]
    versions = [(corpus, under) for corpus in corpora for under in copies]
    sizes = [study.matrix_mb(name, corpus) for corpus in corpora]
    test_size = study.matrix_mb(name, test) if test else 0
    items = sum(study.corpora[corpus].items for corpus in corpora)
    inputs, views = views_of(study, experiment, [*versions, *([(test, None)] if test else [])])
    inputs |= {
        "matrix": [
            matrix(study, experiment, corpus, condition)
            for corpus in corpora
            for condition in conditions
        ],
        "labels": [labels_of(study, experiment, corpus) for corpus in corpora],
        "classes": name_classes(study, experiment.name),
    }
    if test:
        inputs["test_matrix"] = matrix(study, experiment, test)
        if with_labels:
            inputs["test_labels"] = labels_of(study, experiment, test)
        else:
            inputs["speakers"] = speakers_of(study, experiment, test)
    train = _side_name(experiment, corpora) + "_folds" * in_folds
    runs_encoder = settings.methods["learner"].runs_encoder
    on_gpu = runs_encoder and study.config.asks_for_gpus
    passes = len(copies) * costs.run_count(side) / (features.GPU_CORES if on_gpu else 1)
    # An alignment takes as many test items through the network as training items.
    passes *= 2 if settings.methods["adaptation"].learners else 1
    cost = costs.training_cost(side, settings.dimensions, items, sizes, test_size)
    needs = with_frames(study, experiment, cost, corpora, passes, fits=True)
    return study.add(
        "train_on_gpu" if on_gpu else "train_model",
        {"experiment": experiment.name, "train": train, "percent": percent},
        inputs=inputs,
        params={
            "corpora": corpora,
            "test": test,
            "targets": targets_of(study, experiment.name),
            "side": side,
            "features": [features.extractor_name(study, name, under) for under in copies],
            "views": views,
        },
        needs=needs._replace(gains_from_gpu=runs_encoder),
        script="train_model",
        **code_of(study, settings, side.fitting.methods),
    )


@cache
def predictions(
    study: Study,
    experiment: Experiment,
    direction: Direction,
    with_speakers: bool = True,
    rule: str = "predict_pair",
) -> Job:
    settings, test = experiment.settings, direction.test
    if settings.predictions:
        return _import_predictions(study, experiment, test)
    if settings.model:
        return _apply_model(study, experiment, test)
    if members := members_of(study, experiment):
        return study.add(
            "average_members",
            {"experiment": experiment.name, "train": direction.train, "test": test},
            inputs={"predictions": [predictions(study, member, direction) for member in members]},
            params={"variant": experiment.variant},
        )
    if direction.training == VOTE:
        singles = [Direction(SINGLE, corpus, test, (corpus,)) for corpus in direction.corpora]
        voters = [predictions(study, experiment, single, with_speakers, rule) for single in singles]
        wildcards = {"experiment": experiment.name, "test": test}
        return study.add("count_votes", wildcards, inputs={"predictions": voters})
    corpus, trained_on = study.corpora[test], direction.corpora
    methods = {key: settings.methods[key] for key in ("normalisation", "adaptation", "learner")}
    uses_speakers = any(method.uses_speakers for method in methods.values())
    testing = {
        "split": settings.split,
        "choices": settings.only("normalisation", "adaptation"),
        "is_transductive": bool(settings.test_audio_used),
        "with_speakers": uses_speakers and with_speakers and corpus.about.speakers_known,
        "same_people": [name for name in trained_on if study.corpora[name].has_same_people(corpus)],
        "other_people": [
            name for name in trained_on if study.corpora[name].has_other_people(corpus)
        ],
        "variant": experiment.variant,
    }
    under = degradation_of(study, experiment)
    inputs, views = views_of(study, experiment, [(test, under)])
    models = [
        train_model(study, experiment, trained_on, share, test) for share in settings.percents
    ]
    heads = costs.block_count(settings, experiment.variant) * (direction.training != WITHIN or 5)
    size = study.matrix_mb(experiment.features, test)
    cost = costs.predicting_cost(heads, settings.adaptation, corpus.items, size)
    return study.add(
        rule,
        {"experiment": experiment.name, "train": _side_name(experiment, trained_on), "test": test},
        inputs={
            **inputs,
            "models": models,
            "matrix": matrix(study, experiment, test),
            "speakers": speakers_of(study, experiment, test),
            "copies": find_copies(study, experiment),
        },
        params={
            "testing": testing,
            "features": features.extractor_name(study, experiment.features, under),
            "views": views,
        },
        needs=with_frames(study, experiment, cost, [test], heads / len(settings.dimensions)),
        script="predict_pair",
        **code_of(study, settings, methods),
    )


def members_of(study: Study, experiment: Experiment) -> list[Experiment]:
    """Of an ensemble, each in the ensemble's variant."""
    members = [study.cross_corpus[name] for name in experiment.settings.ensemble or ()]
    variant = experiment.variant
    return [_varied(member, variant) for member in members] if variant else members


def _varied(experiment: Experiment, variant: Variant) -> Experiment:
    settings = experiment.settings
    headline = settings.model_copy(update={"percents": [max(settings.percents)]})
    return replace(experiment, settings=headline, variant=variant)


def published_model(study: Study, experiment: Experiment) -> Published:
    settings, checkpoint = experiment.settings, study.config.features_of(experiment.settings)[1]
    published = Published.of(checkpoint, settings.codes, settings.scale, study.config.mapping)
    # Labels that do not fit are refused here, before the model has run on any audio.
    for dimension, classes in targets_of(study, experiment.name):
        if classes is not None:
            published.head(Target(dimension, tuple(classes)))
    return published


def _apply_model(study: Study, experiment: Experiment, test: str) -> Job:
    return study.add(
        "apply_model",
        {"experiment": experiment.name, "test": test},
        inputs={
            "matrix": matrix(study, experiment, test),
            "speakers": speakers_of(study, experiment, test),
            "classes": name_classes(study, experiment.name),
        },
        params={
            "published": published_model(study, experiment),
            "targets": targets_of(study, experiment.name),
            "split": experiment.settings.split,
            "variant": experiment.variant,
        },
    )


def _import_predictions(study: Study, experiment: Experiment, test: str) -> Job:
    settings = experiment.settings
    return study.add(
        "import_predictions",
        {"experiment": experiment.name, "test": test},
        inputs={
            "labels": list_labels(study, test, settings.split, *settings.target_columns),
            "reference": list_reference(study, test),
            "inspection": inspect_audio(study, test),
            "classes": name_classes(study, experiment.name),
        },
        params={
            "files": study.reads([file_for(settings.predictions, test)]),
            "targets": targets_of(study, experiment.name),
            "split": settings.split,
            "scale": settings.scale,
            "test_audio_used": settings.test_audio_used,
        },
    )


def with_frames(
    study: Study,
    experiment: Experiment,
    cost: Cost,
    corpora: Sequence[str],
    passes: float,
    fits: bool = False,
) -> Needs:
    """A job's cost, with that of taking these corpora's frames through its learner so often."""
    settings, learner = experiment.settings, experiment.settings.methods.get("learner")
    if not learner or "frames" not in settings.views:
        return Needs(cost.megabytes, cost.seconds)
    seconds = passes * sum(study.corpora[corpus].seconds for corpus in corpora)
    feature_set = study.feature_sets[experiment.features]
    frames = learner.frames_cost(settings.settings_of(learner), feature_set, seconds, fits)
    return Needs(cost.megabytes + frames.megabytes, cost.seconds + frames.seconds)


def code_of(study: Study, settings: Any, methods: dict[str, Any]) -> dict[str, Any]:
    """What some methods add to a job's key, and whether they may run a user's code."""
    files, learner = [FILES[method] for method in methods.values()], methods.get("learner")
    for key, method in methods.items():
        if lacking := [name for name in method.libraries if not importlib.util.find_spec(name)]:
            raise InputError(
                f"`{key}: {method.name}` needs {lacking[0]}, of the `embeddings` extra: run"
                " `pip install '.[embeddings]'` in crossemo's folder and environment"
            )
    library = learner and learner.check(settings.settings_of(learner), settings.task)
    beside = [str(path) for file in files for path in files_beside(file)]
    return {
        "uses": files,
        "content": [library, sorted(study.files.of(beside).values())],
        "traced": bool(library) or any(LIBRARY not in file.parents for file in files),
    }


def _side_name(experiment: Experiment, corpora: tuple[str, ...]) -> str:
    others = [corpus for corpus in experiment.corpora if corpus not in corpora]
    if len(corpora) > max(2, len(others)):
        name = f"all_but_{'+'.join(others)}" if others else "all"
    else:
        name = "+".join(corpora)
    return name if len(name) <= LONGEST_POOL_NAME else f"{name[:LONGEST_POOL_NAME]}_etc"
