"""Applies an experiment's models to one test corpus. It is given no label of that corpus."""

from functools import cache
from pathlib import Path

from crossemo.cross_corpus.costs import lesson_count, predicting_cost
from crossemo.cross_corpus.directions import Direction, directions
from crossemo.cross_corpus.lessons import Variant
from crossemo.cross_corpus.variants import uses_target_labels
from crossemo.methods import ADAPTATIONS, FILES, NORMALISATIONS
from crossemo.planning.jobs import Input, Job, Needs
from crossemo.planning.study import Experiment, Study
from crossemo.recogniser.batch import Batch
from crossemo.scoring.systems import WITHIN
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
    variant: Variant | None
    heads: int

    def run(self, out: Path) -> None:
        from crossemo.cross_corpus.prediction import TestCorpus

        source = self.test.source(self.split)
        speakers = source.labels["speaker"] if self.with_speakers else None
        how = speakers, self.normalisation, self.adaptation
        twins = find_copies.read_twins(self.copies, source.name)
        test = TestCorpus(source, lambda values: Batch(values, *how), twins, self.kin, self.variant)
        test.write(out, {train: [one.path for one in own] for train, own in self.models.items()})

    def needs(self, study: Study) -> Needs:
        items = study.corpora[self.test.corpus].items
        size = study.matrix_mb(self.features, self.test.corpus)
        return Needs(*predicting_cost(self.heads, self.adaptation, items, size))

    def uses(self) -> list[Path]:
        return [FILES[NORMALISATIONS[self.normalisation]], FILES[ADAPTATIONS[self.adaptation]]]


def trained_for(
    study: Study, experiment: Experiment, direction: Direction
) -> list[train_model.TrainModel]:
    settings = experiment.settings
    folds = direction.training == WITHIN and not settings.split
    looks = settings.selects_by_target or uses_target_labels(experiment.variant)
    target = direction.test if looks and not folds else None
    return [train_model.plan(study, experiment, side, folds, target) for side in direction.sides]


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
    return study.add(
        PredictCorpus(
            title=f"{experiment.features}.{test}",
            features=experiment.features,
            test=train_model.rows_of(study, experiment, test, labelled=False),
            split=settings.split,
            normalisation=settings.normalisation,
            adaptation=settings.adaptation,
            with_speakers=with_speakers and corpus.about.speakers_known,
            models={train: [job.file() for job in jobs] for train, jobs in trained.items()},
            copies=find_copies.copies(study, experiment.features, *experiment.corpora),
            kin=[one for one in experiment.corpora if study.corpora[one].is_kin(corpus)],
            variant=experiment.variant,
            heads=sum(map(lesson_count, sides)) * len(settings.percents) * len(settings.dimensions),
        )
    )
