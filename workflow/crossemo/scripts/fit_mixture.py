"""Fits the mixtures of some folds, and encodes every item under each. It is given no ratings."""

import math
from functools import cache
from pathlib import Path
from typing import ClassVar

from crossemo.fusion.costs import mixture_cost
from crossemo.fusion.settings import Encoding
from crossemo.fusion.systems import SPACES
from crossemo.fusion.vectors import FisherVectors, HeldOut, PlainVectors
from crossemo.planning.fusion import Fusion, fold_count
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, check_overlap, merge_features

# A mixture takes seconds, which alone are not worth a wait in a queue.
FOLDS_PER_JOB = 12


class Vectors(Spec):
    """Some corpora's features, and the folders of their Fisher vectors if they are frames."""

    matrices: dict[str, Input]
    # The corpus of which a fold is held out, and its folds. None for one space of all audio.
    held_out: tuple[str, Input] | None
    folders: list[Input] = []

    def plain(self) -> PlainVectors:
        held_out = HeldOut(self.held_out[0], self.held_out[1].path) if self.held_out else None
        return PlainVectors({name: file.path for name, file in self.matrices.items()}, held_out)

    def open(self) -> FisherVectors | PlainVectors:
        folders = [one.path for one in self.folders]
        return FisherVectors(folders, bool(self.held_out)) if folders else self.plain()


class FitMixture(Job):
    frames: Vectors
    encoding: Encoding
    # It takes the folds `part`, `part + parts` and so on.
    part: int
    parts: int
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("crossemo.fusion.encoding",)

    def run(self, out: Path) -> None:
        from crossemo.fusion.encoding import write_encodings

        frames, folds = self.frames.plain(), slice(self.part, None, self.parts)
        write_encodings(out, self.encoding, frames.matrices, frames.held_out, folds)

    def needs(self, study: Study) -> Needs:
        corpora = [study.corpora[name] for name in self.frames.matrices]
        seconds, items = sum(one.seconds for one in corpora), sum(one.items for one in corpora)
        fits = len(self.encoding.seeds) * (FOLDS_PER_JOB if self.frames.held_out else 1)
        return Needs(*mixture_cost(self.encoding.mixture, seconds, items, fits))


@cache
def vectors(study: Study, fusion: Fusion, corpus: str, kind: str) -> Vectors:
    """Experiments that need the same mixtures share them."""
    settings, corpora = fusion.settings, [corpus] if kind == "own" else fusion.corpora
    nested, passed = settings.protocol == "nested", [check_overlap.passed(study, fusion.name)]
    given = Vectors(
        matrices={name: merge_features.matrix(study, fusion.features, name) for name in corpora},
        held_out=(corpus, assign_folds.folds(study, fusion, corpus)) if nested else None,
    )
    parts = math.ceil(fold_count(study, fusion, corpus) / FOLDS_PER_JOB) if nested else 1
    title, encoding = (
        f"{kind}.{corpus if nested or kind == 'own' else 'all'}",
        settings.encoding(kind),
    )
    jobs = (
        FitMixture(
            title=f"{title}.{n}", frames=given, encoding=encoding, part=n, parts=parts, after=passed
        )
        for n in range(parts * settings.has_mixtures)
    )
    return given.model_copy(update={"folders": [study.add(job).file() for job in jobs]})


def plan_all(study: Study, fusion: Fusion) -> list[Job]:
    every = (vectors(study, fusion, one, kind) for kind in SPACES for one in fusion.corpora)
    return list({one.path: one.job for own in every for one in own.folders}.values())
