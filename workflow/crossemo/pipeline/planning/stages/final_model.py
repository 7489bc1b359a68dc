"""The jobs that make an experiment's final model, and try it in each mode."""

from dataclasses import replace
from functools import cache

from crossemo.models.model import Cost
from crossemo.models.recogniser.usage import ALONE, BATCH, SPEAKERS
from crossemo.pipeline.planning.jobs import Job
from crossemo.pipeline.planning.stages import features
from crossemo.pipeline.planning.stages.audit import checks
from crossemo.pipeline.planning.stages.corpora import (
    inspect_audio,
    list_labels,
)
from crossemo.pipeline.planning.stages.cross_corpus import (
    code_of,
    members_of,
    predictions,
    published_model,
    train_model,
    with_frames,
)
from crossemo.pipeline.planning.stages.experiment_inputs import (
    degradation_of,
    matrix,
    name_classes,
    scored_corpora,
    speakers_of,
    targets_of,
    views_of,
)
from crossemo.pipeline.planning.study import Experiment, Study
from crossemo.studies.cross_corpus.final_model import (
    final_sides,
    level_for,
    planned_card,
    recipes,
    tried,
)


@cache
def build_model(study: Study, experiment: Experiment) -> Job:
    settings = experiment.settings
    if not settings.is_trained:
        return _assemble_model(study, experiment)
    seed = (settings.seeds or [study.config.seed])[0]
    items = sum(study.corpora[corpus].items for corpus in settings.train_side)
    by_mode = recipes(settings, items, seed)
    feature_set = study.feature_sets[experiment.features]
    levels = {ALONE: level_for(feature_set)}
    modes = {
        mode: replace(experiment, settings=recipe, is_final=True, level=levels.get(mode))
        for mode, recipe in by_mode.items()
    }
    percents = {mode: max(recipe.percents) for mode, recipe in by_mode.items()}
    trials = [(mode, direction) for mode, recipe in by_mode.items() for direction in tried(recipe)]
    unseen = tried(by_mode[ALONE])

    def voters(mode: str, sides: list[tuple[str, ...]], test: str | None = None) -> list[Job]:
        return [train_model(study, modes[mode], side, percents[mode], test) for side in sides]

    alone, adapted = ALONE, BATCH if BATCH in modes else ALONE
    about = {corpus: study.corpora[corpus].about for corpus in settings.train_side}
    under = degradation_of(study, modes[alone])
    inputs, views = views_of(study, modes[alone], [(direction.test, under) for direction in unseen])
    card = planned_card(by_mode, about, experiment.features, feature_set)
    sizes = [study.matrix_mb(experiment.features, corpus) for corpus in experiment.corpora]
    cost = Cost(200 + 1.5 * max(sizes), 0.02 * sum(sizes))
    return study.add(
        "build_model",
        {"experiment": experiment.name},
        inputs={
            "alone": voters(alone, final_sides(by_mode[alone])),
            "adapted": voters(adapted, final_sides(by_mode[adapted])),
            "predictions": [
                predictions(study, modes[mode], direction, mode == SPEAKERS, "validate_model")
                for mode, direction in trials
            ],
            "labels": [list_labels(study, c, *settings.target_columns) for c in experiment.corpora],
            **inputs,
            "matrix": [matrix(study, modes[alone], direction.test) for direction in unseen],
            "speakers": [speakers_of(study, modes[alone], direction.test) for direction in unseen],
            "unseen_models": [job for d in unseen for job in voters(alone, d.sides, d.test)],
            "inspection": [inspect_audio(study, corpus) for corpus in settings.train_side],
            "passed": checks(study, experiment),
        },
        params={
            "card": {"experiment": experiment.name} | card,
            "corpora": scored_corpora(study, experiment.corpora),
            "systems": trials,
            "percents": percents,
            "unseen": [(direction.test, len(direction.sides)) for direction in unseen],
            "features": features.extractor_name(study, experiment.features, under),
            "views": views,
            "seed": seed,
        },
        needs=with_frames(study, modes[alone], cost, experiment.corpora, len(settings.dimensions)),
        **code_of(study, settings, settings.methods),
    )


def _assemble_model(study: Study, experiment: Experiment) -> Job:
    members = members_of(study, experiment) or [experiment]
    trained = [member for member in members if member.settings.is_trained]
    published = [published_model(study, member) for member in members if member.settings.model]
    return study.add(
        "assemble_model",
        {"experiment": experiment.name},
        inputs={
            "models": [build_model(study, member) for member in trained],
            "classes": name_classes(study, experiment.name),
            "passed": checks(study, experiment),
        },
        params={
            "targets": targets_of(study, experiment.name),
            "members": {"trained": [member.name for member in trained], "published": published},
        },
    )
