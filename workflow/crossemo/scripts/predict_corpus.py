"""Applies an experiment's models to one test corpus. It is given no label of that corpus."""

from functools import cache
from pathlib import Path

from crossemo.cross_corpus.directions import Direction, directions
from crossemo.cross_corpus.fits import Fits
from crossemo.methods import ADAPTATIONS, FILES, NORMALISATIONS
from crossemo.planning.jobs import Input, Job, Needs
from crossemo.planning.study import Experiment, Study
from crossemo.recogniser.batch import Batch
from crossemo.scoring.systems import VOTE, WITHIN
from crossemo.scripts import find_copies, train_model


class PredictCorpus(Job):
    features: str
    test: train_model.Rows
    split: str | None
    normalisation: str
    adaptation: str
    with_speakers: bool
    # By the name of each training side, the folders of its models. Several are a vote.
    models: dict[str, list[Input]]
    copies: Input
    # The corpora in which a speaker's id means the same person as in this one.
    kin: list[str]
    heads: int

    def run(self, out: Path) -> None:
        from crossemo.cross_corpus.prediction import TestCorpus, vote, write_predictions

        source = self.test.source(self.split)
        speakers = source.labels["speaker"] if self.with_speakers else None
        batch = Batch(source.recordings().values, speakers, self.normalisation, self.adaptation)
        twins = find_copies.read_twins(self.copies, source.name)
        test = TestCorpus(source.name, batch, source.labels, source.split.test, twins, self.kin)
        predict = cache(lambda folder: test.predict(Fits(folder)))
        for train, folders in self.models.items():
            write_predictions(
                out / f"{train}.parquet", vote([predict(one.path) for one in folders])
            )

    def needs(self, study: Study) -> Needs:
        size = study.matrix_mb(self.features, self.test.corpus)
        adapting = (
            ADAPTATIONS[self.adaptation].seconds_per_item * study.corpora[self.test.corpus].items
        )
        return Needs(100 + 3 * size, 0.01 * size + self.heads * (2e-4 * size + adapting))

    def uses(self) -> list[Path]:
        return [FILES[NORMALISATIONS[self.normalisation]], FILES[ADAPTATIONS[self.adaptation]]]


def trained_for(
    study: Study, experiment: Experiment, direction: Direction
) -> list[train_model.TrainModel]:
    settings = experiment.settings
    folds = direction.training == WITHIN and not settings.split
    target = direction.test if settings.selects_by_target and not folds else None
    sides = (
        [(one,) for one in direction.corpora] if direction.training == VOTE else [direction.corpora]
    )
    return [train_model.plan(study, experiment, side, folds, target) for side in sides]


@cache
def plan(
    study: Study,
    experiment: Experiment,
    test: str,
    only: str | None = None,
    with_speakers: bool = True,
) -> PredictCorpus:
    """`only` is one kind of training."""
    settings, corpus = experiment.settings, study.corpora[test]
    own = [one for one in directions(settings) if one.test == test and only in (None, one.training)]
    trained = {one.train: trained_for(study, experiment, one) for one in own}
    sides = {job.folder: job.side for jobs in trained.values() for job in jobs}.values()
    runs = sum(len(one.seeds) * (train_model.USUAL_FOLDS if one.folds else 1) for one in sides)
    return study.add(
        PredictCorpus(
            title=f"{experiment.features}.{test}",
            features=experiment.features,
            test=train_model.unlabelled(study, experiment, test),
            split=settings.split,
            normalisation=settings.normalisation,
            adaptation=settings.adaptation,
            with_speakers=with_speakers and corpus.about.speakers_known,
            models={train: [job.file() for job in jobs] for train, jobs in trained.items()},
            copies=find_copies.copies(study, experiment.features, *experiment.corpora),
            kin=[one for one in experiment.corpora if study.corpora[one].is_kin(corpus)],
            heads=runs * len(settings.percents) * len(settings.dimensions),
        )
    )
