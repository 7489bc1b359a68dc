"""Makes the folders that `crossemo predict` takes, with cards that say what each mode scored."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from crossemo.cross_corpus.final_model import final_sides, planned_card, recipes, tried
from crossemo.cross_corpus.fits import Fits
from crossemo.planning.jobs import Input, Job, Needs, Spec
from crossemo.planning.study import Experiment, Study
from crossemo.recogniser.card import calibration_of, on_unseen, scores_of, training_of
from crossemo.recogniser.heads import Head
from crossemo.recogniser.model import Model, Voters, save_model
from crossemo.recogniser.usage import ALONE, BATCH, SPEAKERS
from crossemo.scripts import merge_features, predict_corpus, score_pairs, train_model
from crossemo.storage import read_matrix, read_settings


class Unseen(Spec):
    """A test corpus, and the models for files alone that were not trained on it."""

    matrix: Input
    models: list[Input]


class BuildModel(Job):
    # What is known before anything has run.
    card: dict[str, Any]
    features: str
    seed: int
    # By mode, the share of the training data.
    percents: dict[str, int]
    # The folders of the models that vote on a file alone, and on an adapted batch.
    alone: list[Input]
    adapted: list[Input]
    # By mode, the predictions of the same recipe on what it was not trained on.
    trials: dict[str, score_pairs.Predicted]
    corpora: dict[str, score_pairs.Labelled]
    unseen: list[Unseen]

    def run(self, out: Path) -> None:
        def heads(folders: list[Input], percent: int) -> list[dict[str, Head]]:
            return [Fits(one.path).heads(self.seed, percent) for one in folders]

        truths = {name: one.truth() for name, one in self.corpora.items()}
        cells = {mode: list(one.cells(mode, truths)) for mode, one in self.trials.items()}
        percents = self.percents
        trained_on = () if self.card["training"]["split"] else self.card["corpora"]
        limit, varieties = on_unseen(
            (read_matrix(one.matrix.path).values, heads(one.models, percents[ALONE]))
            for one in self.unseen
        )
        extracted = read_settings(self.unseen[0].matrix.path)
        alone, shared = heads(self.alone, percents[ALONE]), self.adapted == self.alone
        adapted = heads(self.adapted, percents.get(BATCH, percents[ALONE]))
        for dimension in alone[0]:
            own = [one[dimension] for one in alone]
            voters = Voters(own, own if shared else [one[dimension] for one in adapted])
            modes = {}
            for mode, how in self.card["modes"].items():
                scored = (dimension, self.seed, percents[mode])
                files = {one.test: file.path for one, file in self.trials[mode].files}
                modes[mode] = how | scores_of(cells[mode], *scored)
                modes[mode] |= calibration_of(files, truths, trained_on, scored)
            modes[ALONE]["standard_variety"] = varieties[dimension]
            card = self.card | {
                "training": self.card["training"] | training_of(voters),
                "features": self.card["features"] | {"probe": extracted.get("probe")},
                "modes": modes,
                "novelty_limit": limit,
                **self.provenance,
            }
            save_model(Model(card, voters), out / dimension)

    def needs(self, study: Study) -> Needs:
        sizes = [study.matrix_mb(self.features, corpus) for corpus in self.corpora]
        return Needs(200 + 1.5 * max(sizes), 0.02 * sum(sizes))


@cache
def plan(study: Study, name: str) -> BuildModel:
    experiment = study.cross_corpus[name]
    settings, seed = experiment.settings, (experiment.settings.seeds or [study.config.seed])[0]
    items = sum(study.corpora[corpus].items for corpus in settings.train_side)
    modes = {
        m: replace(experiment, settings=one) for m, one in recipes(settings, items, seed).items()
    }
    alone, adapted = modes[ALONE], modes.get(BATCH, modes[ALONE])

    def trial(mode: str, own: Experiment) -> score_pairs.Predicted:
        files = []
        for one in tried(own.settings):
            job = predict_corpus.plan(study, own, one.test, one.training, mode == SPEAKERS)
            files.append((one, job.file(f"{one.train}.parquet")))
        return score_pairs.Predicted(split=settings.split, files=files)

    def models(own: Experiment) -> list[Input]:
        return [train_model.plan(study, own, side).file() for side in final_sides(own.settings)]

    about = {corpus: study.corpora[corpus].about for corpus in settings.train_side}
    features = experiment.features, study.feature_sets[experiment.features]
    return study.add(
        BuildModel(
            title=name,
            card={"experiment": name}
            | planned_card({mode: one.settings for mode, one in modes.items()}, about, *features),
            features=experiment.features,
            seed=seed,
            percents={mode: max(one.settings.percents) for mode, one in modes.items()},
            alone=models(alone),
            adapted=models(adapted),
            trials={mode: trial(mode, own) for mode, own in modes.items()},
            corpora={corpus: score_pairs.labelled(study, corpus) for corpus in experiment.corpora},
            unseen=[
                Unseen(
                    matrix=merge_features.matrix(study, experiment.features, one.test),
                    models=[job.file() for job in predict_corpus.trained_for(study, alone, one)],
                )
                for one in tried(alone.settings)
            ],
        )
    )
