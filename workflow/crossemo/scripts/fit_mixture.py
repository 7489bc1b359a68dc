"""Fits the mixtures of some folds, and encodes every item under each. It is given no ratings."""

import logging
import math
from functools import cache
from pathlib import Path
from typing import ClassVar

import numpy as np

from crossemo.features.settings import FRAMES
from crossemo.fusion.fisher import feature_names
from crossemo.fusion.settings import FisherSettings, MixtureSettings
from crossemo.fusion.vectors import read_vectors, write_vectors
from crossemo.planning.fusion import Fusion, fold_count, vectors_mb
from crossemo.planning.jobs import Input, Job, Needs, Place, Spec
from crossemo.planning.study import Study
from crossemo.scripts import assign_folds, check_overlap, merge_features
from crossemo.storage import Matrix, read_blocks, read_columns, write_columns

KINDS = ("own", "joint")
# A mixture takes seconds, which alone are not worth a wait in a queue.
FOLDS_PER_JOB = 12

logger = logging.getLogger("crossemo")


class FitMixture(Job):
    kind: str
    frames: dict[str, Input]
    # The corpus of which a fold is held out, and its folds. None for one mixture on all audio.
    held_out: tuple[str, Input] | None
    # It takes the folds `part`, `part + parts` and so on.
    part: int
    parts: int
    mixture: MixtureSettings
    fisher: FisherSettings
    seed: int
    place: ClassVar[Place] = "node"
    preload: ClassVar = ("crossemo.fusion.encoding",)

    def run(self, out: Path) -> None:
        if not self.held_out:
            return self._fit(out, None, {})
        corpus, assigned = self.held_out[0], read_columns(self.held_out[1].path)
        for fold in np.unique(assigned["fold"])[self.part :: self.parts].tolist():
            self._fit(out, fold, {corpus: set(assigned["item"][assigned["fold"] == fold])})

    def _fit(self, out: Path, fold: int | None, held_out: dict[str, set[str]]) -> None:
        from crossemo.fusion.encoding import encode, fit_encoder

        stored = {name: read_blocks(file.path) for name, file in self.frames.items()}
        frames = {name: list(blocks.items()) for name, (blocks, _) in stored.items()}
        encoder = fit_encoder(frames, held_out, self.seed, **self.mixture.model_dump())
        fit, scaler = encoder.fit, encoder.scaler
        if not fit.converged:
            logger.warning("crossemo: a mixture had not converged after %d steps", fit.iterations)
        summary = {"mixture": self.kind, "corpus": " ".join(held_out or frames), "fold": fold}
        summary |= {
            "frames": encoder.frames,
            "iterations": fit.iterations,
            "converged": fit.converged,
        }
        write_columns(
            out / f"{fold or 0}.parquet",
            {
                "weight": fit.mixture.weights,
                "mean": fit.mixture.means,
                "var": fit.mixture.variances,
            },
            {"summary": summary, "scaler": [scaler.mean.tolist(), scaler.deviation.tolist()]},
        )
        encoded = {
            name: encode(encoder, own, **self.fisher.model_dump()) for name, own in frames.items()
        }
        names = feature_names(next(iter(stored.values()))[1]["names"], self.mixture.components)
        write_vectors(out / f"{fold or 0}.arrow", encoded, names)

    def needs(self, study: Study) -> Needs:
        """A pass over a frame takes about a microsecond with 128 components."""
        mixture, frames = self.mixture, sum(60 * study.corpora[one].seconds for one in self.frames)
        passes = mixture.iterations * min(mixture.frames, frames) + 2 * frames
        memory = 2e-4 * frames + 2 * vectors_mb(study, mixture.components, *self.frames)
        folds = FOLDS_PER_JOB if self.held_out else 1
        return Needs(memory + 1e-3 * mixture.frames, folds * 1e-8 * mixture.components * passes)


class Vectors(Spec):
    """The Fisher vectors of every fold of one corpus."""

    folders: list[Input]
    by_fold: bool

    def of(self, fold: int, corpus: str) -> Matrix:
        fold *= self.by_fold
        return read_vectors(self.folders[fold % len(self.folders)].path / f"{fold}.arrow", corpus)


@cache
def vectors(study: Study, fusion: Fusion, corpus: str, kind: str) -> Vectors:
    """Experiments that need the same mixtures share them."""
    settings, corpora = fusion.settings, [corpus] if kind == "own" else fusion.corpora
    nested = settings.protocol == "nested"
    parts = math.ceil(fold_count(study, fusion, corpus) / FOLDS_PER_JOB) if nested else 1
    jobs = (
        FitMixture(
            title=f"{kind}.{corpus if nested or kind == 'own' else 'all'}.{part}",
            kind=kind,
            frames={name: merge_features.matrix(study, FRAMES, name) for name in corpora},
            held_out=(corpus, assign_folds.folds(study, fusion, corpus)) if nested else None,
            part=part,
            parts=parts,
            mixture=settings.mixture,
            fisher=settings.fisher,
            seed=study.config.seed,
            after=[check_overlap.passed(study, fusion.name)],
        )
        for part in range(parts)
    )
    return Vectors(folders=[study.add(job).file() for job in jobs], by_fold=nested)


def plan_all(study: Study, fusion: Fusion) -> list[Job]:
    every = (vectors(study, fusion, corpus, kind) for kind in KINDS for corpus in fusion.corpora)
    return list({one.path: one.job for own in every for one in own.folders}.values())
