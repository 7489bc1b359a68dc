"""Makes the folders that `crossemo predict` takes, with cards that say what each mode scored."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from crossemo.cross_corpus.directions import directions
from crossemo.cross_corpus.fits import Fits
from crossemo.export import data_kind
from crossemo.features.file_settings import FileSet
from crossemo.planning.jobs import Input, Job, Needs, Spec
from crossemo.planning.study import Experiment, Study
from crossemo.recogniser.card import scores_of, training_of
from crossemo.recogniser.heads import Head
from crossemo.recogniser.model import Model, Voters, save_model
from crossemo.recogniser.modes import ALONE, BATCH, SPEAKERS
from crossemo.recogniser.novelty import novelty, novelty_limit
from crossemo.scoring.systems import FULL_SHARE, POOLED, SINGLE, VOTE, WITHIN
from crossemo.scripts import merge_features, predict_corpus, score_pairs, train_model
from crossemo.statistics.moments import Moments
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
    percent: int
    # The folders of the models that vote on a file alone, and on an adapted batch.
    alone: list[Input]
    adapted: list[Input]
    # By mode, the predictions of the same recipe on what it was not trained on.
    trials: dict[str, score_pairs.Predicted]
    corpora: dict[str, score_pairs.Labelled]
    unseen: list[Unseen]

    def run(self, out: Path) -> None:
        def heads(folders: list[Input]) -> list[dict[str, Head]]:
            return [Fits(one.path).heads(self.seed, self.percent) for one in folders]

        truths = {name: one.truth() for name, one in self.corpora.items()}
        cells = {mode: list(one.cells(mode, truths)) for mode, one in self.trials.items()}
        distances = []
        for corpus in self.unseen:
            moments = Moments.pooled(
                [next(iter(one.values())).moments for one in heads(corpus.models)]
            )
            distances.append(novelty(read_matrix(corpus.matrix.path).values, moments))
        extracted = read_settings(self.unseen[0].matrix.path)
        alone, adapted = heads(self.alone), heads(self.adapted)
        for dimension in alone[0]:
            voters = Voters([one[dimension] for one in alone], [one[dimension] for one in adapted])
            modes = {
                mode: how | scores_of(cells[mode], dimension, self.seed, self.percent)
                for mode, how in self.card["modes"].items()
            }
            card = self.card | {
                "training": self.card["training"] | training_of(voters.adapted),
                "features": self.card["features"] | {"probe": extracted.get("probe")},
                "modes": modes,
                "novelty_limit": round(novelty_limit(distances), 4),
                **self.provenance,
            }
            save_model(Model(card, voters), out / dimension)

    def needs(self, study: Study) -> Needs:
        sizes = [study.matrix_mb(self.features, corpus) for corpus in self.corpora]
        return Needs(200 + 1.5 * max(sizes), 0.02 * sum(sizes))


@cache
def plan(study: Study, name: str) -> BuildModel:
    """The model is trained on the training side alone: a pool, one corpus, or a vote of them."""
    experiment = study.cross_corpus[name]
    settings, train = experiment.settings, tuple(experiment.settings.train_side)
    kind = SINGLE if len(train) == 1 else POOLED if POOLED in settings.training else VOTE
    # There is no target to select by, and one corpus can be tried only on its own speakers.
    percent = FULL_SHARE if settings.selects_by_target else max(settings.percents)
    tried = WITHIN if len(experiment.corpora) == 1 else kind
    seed = (settings.seeds or [study.config.seed])[0]
    shares = [percent] if settings.selects_by_target else settings.percents
    adapted = alone = _varied(experiment, training=[tried], percents=shares, advice=False)
    if settings.methods["normalisation"].uses_test_audio:
        alone = _varied(adapted, normalisation="training", percents=[percent], seeds=[seed])
    modes = {ALONE: _varied(alone, adaptation="none")}
    if any(settings.methods[key].uses_test_audio for key in ("normalisation", "adaptation")):
        modes[BATCH] = adapted
    if any(settings.methods[key].uses_speakers for key in ("normalisation", "adaptation")):
        modes[SPEAKERS] = adapted
    tested = [one for one in directions(adapted.settings) if one.training == tried]
    trials = {
        mode: score_pairs.Predicted(
            split=settings.split,
            files=[
                (
                    one,
                    predict_corpus.plan(study, own, one.test, tried, mode == SPEAKERS).file(
                        f"{one.train}.parquet"
                    ),
                )
                for one in tested
            ],
        )
        for mode, own in modes.items()
    }
    sides = [(corpus,) for corpus in train] if kind == VOTE else [train]
    return study.add(
        BuildModel(
            title=name,
            card=_card(study, experiment, modes, {"percent": percent, "as": kind}, tried),
            features=experiment.features,
            seed=seed,
            percent=percent,
            alone=[train_model.plan(study, alone, side).file() for side in sides],
            adapted=[train_model.plan(study, adapted, side).file() for side in sides],
            trials=trials,
            corpora={corpus: score_pairs.labelled(study, corpus) for corpus in experiment.corpora},
            unseen=[
                Unseen(
                    matrix=merge_features.matrix(study, experiment.features, one.test),
                    models=[job.file() for job in predict_corpus.trained_for(study, alone, one)],
                )
                for one in tested
            ],
        )
    )


def _varied(experiment: Experiment, **settings: object) -> Experiment:
    return replace(experiment, settings=experiment.settings.model_copy(update=settings))


def _card(
    study: Study, experiment: Experiment, modes: dict[str, Experiment], trained: dict, tried: str
) -> dict[str, Any]:
    settings, feature_set = experiment.settings, study.feature_sets[experiment.features]
    about = {corpus: study.corpora[corpus].about for corpus in settings.train_side}
    features: dict[str, Any] = {
        "name": experiment.features,
        "licence": feature_set.licence,
        "citation": feature_set.citation,
    }
    if isinstance(feature_set, FileSet):
        features["definition"] = feature_set.model_dump()
    else:
        features |= {"definition": feature_set.portable(), "fingerprint": feature_set.fingerprint()}
    own_corpus = "its corpus's test part" if settings.split else "held-out folds of its corpus"
    return {
        "experiment": experiment.name,
        "data": data_kind(any(one.synthetic for one in about.values())),
        "training": settings.fitting.in_use() | trained | {"split": settings.split},
        "modes": {
            mode: one.settings.model_dump(include={"normalisation", "adaptation"})
            for mode, one in modes.items()
        },
        "scored_on": own_corpus
        if tried == WITHIN
        else "test parts"
        if settings.split
        else "unseen corpora",
        "features": features,
        "corpora": {
            name: {"licence": one.licence or "not stated", "citation": one.citation}
            for name, one in about.items()
        },
    }
