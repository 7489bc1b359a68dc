"""What an experiment's jobs read of a corpus: features, labels, speakers and views."""

import os
from dataclasses import replace
from functools import cache
from typing import Any

from crossemo.data.audio.conditions import Condition, Degradation
from crossemo.data.audio.files import audio_at
from crossemo.errors import InputError
from crossemo.pipeline.planning.jobs import Job
from crossemo.pipeline.planning.stages import features
from crossemo.pipeline.planning.stages.corpora import (
    list_clips,
    list_labels,
    list_speakers,
)
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.studies.cross_corpus.final_model import (
    frame_layers,
)
from crossemo.studies.cross_corpus.targets import known_targets
from crossemo.studies.cross_corpus.views import ViewSettings


def matrix(
    study: Study, experiment: Experiment, corpus: str, condition: Condition | None = None
) -> Job:
    """Features that ignore the level are the same at any, so no clip is extracted again for it."""
    under = degradation_of(study, replace(experiment, level=None), condition)
    return features.matrix(study, experiment.features, corpus, under, experiment.level is not None)


def labels_of(study: Study, experiment: Experiment, corpus: str) -> Job:
    return list_labels(study, corpus, *experiment.settings.columns(corpus))


def speakers_of(study: Study, experiment: Experiment, corpus: str) -> Job:
    settings = experiment.settings
    return list_speakers(study, corpus, settings.split, *["text"] * ("text" in settings.views))


@cache
def targets_of(study: Study, name: str) -> list[Any]:
    experiment = study.cross_corpus[name]
    return known_targets(experiment.settings, study.labels_of(experiment))


@cache
def name_classes(study: Study, name: str) -> Job | None:
    if all(classes is not None for _, classes in targets_of(study, name)):
        return None
    corpora, settings = study.cross_corpus[name].corpora, study.cross_corpus[name].settings
    labels = [list_labels(study, corpus, *settings.target_columns) for corpus in corpora]
    return study.add(
        "name_classes",
        {"experiment": name},
        inputs={"labels": labels},
        params={"corpora": corpora, "dimensions": settings.categorical},
    )


def views_of(
    study: Study, experiment: Experiment, versions: list[tuple[str, Degradation | None]]
) -> tuple[dict[str, Any], ViewSettings]:
    """The inputs and the setting by which a job gives a model these corpora's audio or frames."""
    names, name = experiment.settings.views, experiment.features
    inputs: dict[str, Any] = {}
    if {"audio", "frames"}.intersection(names):
        corpora = dict.fromkeys(corpus for corpus, _ in versions)
        if silent := [corpus for corpus in corpora if not study.corpora[corpus].has_audio]:
            raise InputError(f"its learner reads audio, and corpus {silent[0]!r} has none")
        inputs["clips"] = [list_clips(study, corpus) for corpus in corpora]
    if "frames" not in names:
        return inputs, ViewSettings(names=names)
    layers = frame_layers(experiment.settings, study.feature_sets[name])
    inputs["extracted"] = [
        job for v in versions for job in features.frames(study, name, *v, layers)
    ]
    return inputs | {"probe": features.probe(study, name, None)}, ViewSettings(
        names=names, layers=layers
    )


def degradation_of(
    study: Study, experiment: Experiment, condition: Condition | None = None
) -> Degradation | None:
    """By default, that of the experiment's variant."""
    condition = condition or (experiment.variant.condition if experiment.variant else None)
    if (level := experiment.level) is not None:
        condition = (condition or Condition(level=level)).model_copy(update={"level": level})
    if not condition:
        return None
    noises, rooms = (
        _sounds(study, key, getattr(condition, key)) for key in ("noise_files", "room_files")
    )
    return Degradation(condition, study.config.seed, noises, rooms)


@cache
def _sounds(study: Study, key: str, given: str | None) -> tuple[tuple[str, str], ...]:
    if not given:
        return ()
    files = [place := os.path.expanduser(given)]
    if not os.path.isfile(place):
        files = [os.path.join(place, file) for file in audio_at(place)]
    if not files:
        raise InputError(f"`{key}`: {place} holds no audio")
    return tuple(sorted((digest, path) for path, digest in study.files.of(files).items()))


def scored_corpora(study: Study, corpora: list[str]) -> list[tuple[str, bool, bool]]:
    about = {corpus: study.corpora[corpus].about for corpus in corpora}
    return [(corpus, facts.synthetic, facts.speakers_known) for corpus, facts in about.items()]
