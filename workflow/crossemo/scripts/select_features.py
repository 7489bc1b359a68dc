"""Chooses one perspective's features for one target corpus, with every seed and in every fold."""

from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.fusion.costs import search_cost
from crossemo.fusion.perspectives import FROM_HELPERS, PERSPECTIVES
from crossemo.fusion.settings import SearchSettings
from crossemo.planning.fusion import Fusion, size_of
from crossemo.planning.jobs import Input, Job, Needs, Place, Unnamed
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, check_overlap, fit_mixture, read_corpus, withhold_ratings


class SelectFeatures(Job):
    experiment: Unnamed[str]
    search: SearchSettings
    vectors: fit_mixture.Vectors
    folds: Input
    training: Input
    test_labels: Input | None
    helpers: dict[str, Input]
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        from crossemo.fusion.search import Search

        ratings = self.training.path, self.test_labels.path if self.test_labels else None
        helpers = {name: file.path for name, file in self.helpers.items()}
        Search(self.search, self.vectors.open(), self.folds.path, *ratings, helpers).write(out)

    def needs(self, study: Study) -> Needs:
        fusion, corpora = study.fusion[self.experiment], (self.search.corpus, *self.helpers)
        target, *helpers = (size_of(study, fusion, one) for one in corpora)
        return Needs(*search_cost(self.search, target, helpers))


@cache
def plan(study: Study, fusion: Fusion, corpus: str, perspective: str) -> SelectFeatures:
    helpers = [one for one in fusion.corpora if one != corpus and perspective in FROM_HELPERS]
    checks = [withhold_ratings.training(study, fusion, helper) for helper in helpers]
    published = fusion.settings.protocol == "published"
    job = SelectFeatures(
        title=f"{corpus}.{perspective}",
        experiment=fusion.name,
        search=fusion.settings.search(corpus, perspective),
        vectors=fit_mixture.vectors(study, fusion, corpus, "joint"),
        folds=assign_folds.folds(study, fusion, corpus),
        training=withhold_ratings.training(study, fusion, corpus),
        test_labels=read_corpus.labels(study, corpus) if published else None,
        helpers={helper: read_corpus.labels(study, helper) for helper in helpers},
        after=[check_overlap.passed(study, fusion.name), *checks],
    )
    return study.add(job)


def folders(study: Study, fusion: Fusion, corpus: str) -> dict[str, Input]:
    return {one: plan(study, fusion, corpus, one).file() for one in PERSPECTIVES}


def plan_all(study: Study, fusion: Fusion) -> list[Job]:
    return [plan(study, fusion, corpus, one) for corpus in fusion.corpora for one in PERSPECTIVES]
