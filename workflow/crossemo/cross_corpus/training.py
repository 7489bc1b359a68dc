"""Trains a head per dimension on one corpus or a pool: select, normalise, fit."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crossemo.cross_corpus.heads import Head
from crossemo.cross_corpus.label_checks import check_speakers_vary
from crossemo.cross_corpus.learners import LEARNERS, Examples, Fit
from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.selectors import SELECTORS, Candidates, keep_share
from crossemo.cross_corpus.sources import Source
from crossemo.cross_corpus.speakers import normalise_rows, parts_of, safe_strength
from crossemo.dimensions import CLASSES, EMOTION, class_column
from crossemo.errors import InputError
from crossemo.seeds import generator

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Training:
    """`target` is a normalised sample of the test corpus, which only `closeness` looks at."""

    sources: Sequence[Source]
    spec: Mapping[str, Any]
    percent: int
    emotions: Sequence[str] = ()
    target: np.ndarray | None = None

    def heads(self) -> dict[str, Head]:
        moments = Moments.pooled([source.open_moments for source in self.sources])
        heads = {}
        fits: dict[bytes, Fit] = {}
        for dimension in self.spec["dimensions"]:
            classes = list(self.emotions if dimension == EMOTION else CLASSES[dimension])
            codes = [source.codes(dimension, classes) for source in self.sources]
            self._check(dimension, classes, codes)
            kept = [self._kept(dimension, *one) for one in zip(self.sources, codes, strict=True)]
            targets = self._quadrants(dimension, codes) or codes
            # On all items, the quadrants of arousal and of valence are one problem.
            problem = np.concatenate([*kept, *targets]).tobytes()
            if problem not in fits:
                examples = self._examples(kept, targets, moments)
                fits[problem] = LEARNERS[self.spec["learner"]](examples, self.spec)
                del examples
            learnt = np.unique(_taken(targets, kept), return_index=True)[1]
            class_of_output = _taken(codes, kept)[learnt].tolist()
            weights, bias, chosen = fits[problem]
            heads[dimension] = Head(classes, class_of_output, weights, bias, moments, chosen)
        return heads

    def _check(self, dimension: str, classes: list[str], codes: list[np.ndarray]) -> None:
        if absent := set(range(len(classes))) - set(np.concatenate(codes).tolist()):
            names = ", ".join(source.name for source in self.sources)
            whole = self.sources[0].open_rows.all()
            raise InputError(
                f"{names}: no usable item has the {dimension} {classes[min(absent)]!r}"
                + ("" if whole else " once a fold's speakers are held out; leave out `within`")
            )
        if self.spec["normalisation"] == "speaker":
            for source in self.sources:
                said = source.labels[class_column(dimension)]
                check_speakers_vary(source.name, dimension, source.labels["speaker"], said)

    def _kept(self, dimension: str, source: Source, codes: np.ndarray) -> np.ndarray:
        """The rows of a corpus that the share keeps, class by class."""
        rows = np.flatnonzero(codes >= 0)
        if self.percent == 100 or not len(rows):
            return rows
        candidates = Candidates(
            prototypicality=lambda: source.prototypicality(dimension, rows, codes[rows]),
            features=lambda: source.moments.normalise(source.values[rows]),
            target=self.target,
            # The share is no part of the seed, so random selections are nested too.
            random=generator(self.spec["seed"], source.name, dimension),
        )
        merits = SELECTORS[self.spec["selector"]](candidates, len(rows))
        return np.asarray(rows[keep_share(merits, codes[rows], self.percent)])

    def _quadrants(self, dimension: str, codes: list[np.ndarray]) -> list[np.ndarray] | None:
        """Each row's joint class of arousal and valence, if asked for and every row has both."""
        if not self.spec["quadrants"] or dimension == EMOTION:
            return None
        quadrants = []
        for source, own in zip(self.sources, codes, strict=True):
            arousal, valence = (source.codes(name, list(CLASSES[name])) for name in CLASSES)
            if (np.minimum(arousal, valence)[own >= 0] < 0).any():
                logger.warning(
                    "crossemo: corpus %r does not label both dimensions on every item, so %s is"
                    " learnt as two classes and not as quadrants",
                    source.name,
                    dimension,
                )
                return None
            quadrants.append(np.where(own >= 0, 2 * arousal + valence, -1))
        return quadrants

    def _examples(
        self, kept: list[np.ndarray], targets: list[np.ndarray], pooled: Moments
    ) -> Examples:
        method, sizes = self.spec["normalisation"], [len(rows) for rows in kept]
        features = np.empty((sum(sizes), len(pooled.mean)), np.float32)
        outs = np.split(features, np.cumsum(sizes)[:-1])
        for source, rows, own, out in zip(self.sources, kept, targets, outs, strict=True):
            speakers, strength = source.labels["speaker"], 0.0
            if method == "guarded_speaker" and len(rows):
                indicators = own[own >= 0, None] == np.unique(own[own >= 0])
                strength = safe_strength(indicators.astype(float), speakers[own >= 0])
            values, moments = source.values, pooled if method == "training" else source.moments
            normalise_rows(values, parts_of(method, values, moments, speakers, strength), rows, out)
            del values
        return Examples(
            features=features,
            targets=np.unique(_taken(targets, kept), return_inverse=True)[1],
            corpora=np.repeat(np.arange(len(sizes)), sizes),
            groups=_taken([source.labels["group"] for source in self.sources], kept),
        )


def _taken(columns: list[np.ndarray], kept: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([column[rows] for column, rows in zip(columns, kept, strict=True)])
