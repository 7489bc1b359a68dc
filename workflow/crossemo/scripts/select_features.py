"""Chooses one perspective's features for one target corpus, in every fold."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from crossemo.errors import InputError
from crossemo.fusion.fisher import descriptors_in
from crossemo.fusion.joining import for_items, partly_rated, rated, stacked, where
from crossemo.fusion.perspectives import FROM_HELPERS, PERSPECTIVES, Rated, View
from crossemo.fusion.settings import SvrSettings
from crossemo.planning.fusion import Fusion, kernel_needs, percent_grid
from crossemo.planning.jobs import Input, Job, Needs, Place, Unnamed
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, fit_mixture, read_corpus, withhold_ratings
from crossemo.seeds import generator
from crossemo.storage import read_columns, write_columns

if TYPE_CHECKING:
    from crossemo.fusion.selection import Choice

SELECTION, DERIVED = "selection.parquet", "derived.parquet"


class SelectFeatures(Job):
    experiment: Unnamed[str]
    corpus: str
    perspective: str
    vectors: fit_mixture.Vectors
    folds: Input
    training: Input
    # Only `published` chooses percentages by the test score, so only it sees test labels.
    test_labels: Input | None
    helpers: dict[str, Input]
    # By dimension, the percentages to choose from.
    percents: dict[str, list[int]]
    inner_folds: int
    neighbours: int
    svr: SvrSettings
    seed: int
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("sklearn.svm",)

    def run(self, out: Path) -> None:
        from crossemo.fusion.selection import summary

        first = self.vectors.of(0, self.corpus)
        assigned, descriptors = (
            for_items(read_columns(self.folds.path), first.items),
            descriptors_in(first.names),
        )
        rows, labels = [], []
        for dimension, helper in product(self.percents, self.helpers or [""]):
            source = {"dimension": dimension, "helper": helper}
            try:
                for fold, choice in self._choices(
                    dimension, helper, assigned["fold"], assigned["group"]
                ):
                    rows.append(source | {"fold": fold} | summary(choice, len(descriptors)))
                    if helper and choice.view.vectors is None:
                        own = assigned["fold"] == fold
                        labels.append(
                            source
                            | {"item": assigned["item"][own], "label": choice.view.labels[own]}
                        )
            except InputError as error:
                task = f"{dimension}, {self.perspective}" + (helper and f" from {helper!r}")
                raise InputError(f"corpus {self.corpus!r}, {task}: {error}") from None
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        write_columns(out / SELECTION, columns, {"descriptors": descriptors})
        write_columns(out / DERIVED, stacked(labels, ["dimension", "helper", "item", "label"]))

    def _choices(
        self, dimension: str, helper: str, folds: np.ndarray, groups: np.ndarray
    ) -> Iterator[tuple[int, "Choice"]]:
        from crossemo.fusion.selection import choose_nested, choose_published, view_of

        settings = self.model_dump(include={"inner_folds", "neighbours", "svr"})
        helping = read_columns(self.helpers[helper].path) if helper else {}
        percents, known = self.percents[dimension], read_columns(self.training.path)

        def view(target: Rated, fold: int) -> View:
            other = rated(self.vectors.of(fold, helper), helping, dimension) if helper else None
            random = generator(self.seed, self.perspective, self.corpus, dimension, fold)
            return view_of(self.perspective, target, other, settings, random)

        if self.test_labels:
            target = rated(
                self.vectors.of(0, self.corpus), read_columns(self.test_labels.path), dimension
            )
            yield from choose_published(target, view(target, 0), folds, percents, settings).items()
            return
        for fold in np.unique(folds).tolist():
            target = partly_rated(
                self.vectors.of(fold, self.corpus), where(known, fold=fold), dimension
            )
            yield fold, choose_nested(target, view(target, fold), groups, percents, settings)

    def needs(self, study: Study) -> Needs:
        fusion = study.fusion[self.experiment]
        search = kernel_needs(study, fusion, self.corpus, max(map(len, self.percents.values())))
        deriving = [kernel_needs(study, fusion, helper, 1) for helper in self.helpers]
        seconds = search.seconds * max(len(deriving), 1) * (self.inner_folds + 1)
        return Needs(
            max(one.megabytes for one in [search, *deriving]),
            seconds + sum(one.seconds for one in deriving),
        )


@cache
def plan(study: Study, fusion: Fusion, corpus: str, perspective: str) -> SelectFeatures:
    settings = fusion.settings
    helpers = [one for one in fusion.corpora if one != corpus and perspective in FROM_HELPERS]
    job = SelectFeatures(
        title=f"{corpus}.{perspective}",
        experiment=fusion.name,
        corpus=corpus,
        perspective=perspective,
        vectors=fit_mixture.vectors(study, fusion, corpus, "joint"),
        folds=assign_folds.folds(study, fusion, corpus),
        training=withhold_ratings.training(study, fusion, corpus),
        test_labels=read_corpus.labels(study, corpus) if settings.protocol == "published" else None,
        helpers={helper: read_corpus.labels(study, helper) for helper in helpers},
        percents={
            one: percent_grid(fusion, corpus, one, perspective) for one in settings.dimensions
        },
        inner_folds=settings.inner_folds,
        neighbours=settings.neighbours,
        svr=settings.svr,
        seed=study.config.seed,
        after=[withhold_ratings.training(study, fusion, helper) for helper in helpers],
    )
    return study.add(job)


def plan_all(study: Study, fusion: Fusion) -> list[SelectFeatures]:
    return [plan(study, fusion, corpus, one) for corpus in fusion.corpora for one in PERSPECTIVES]
