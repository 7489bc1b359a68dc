"""Applies heads to recordings. The workflow and `crossemo predict` both do it here."""

from functools import cached_property

import numpy as np

from crossemo.cross_corpus.decisions import Decisions, decide
from crossemo.cross_corpus.heads import Head
from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.self_training import self_train
from crossemo.cross_corpus.speakers import normalise_rows, parts_of, safe_strength


class Target:
    """The raw features of the recordings to label and, if known, who speaks. It has no labels."""

    def __init__(
        self,
        values: np.ndarray,
        speakers: np.ndarray | None,
        normalisation: str,
        adaptation: str = "none",
    ) -> None:
        self.values, self.adaptation = values, adaptation
        by_speaker = normalisation in ("speaker", "guarded_speaker")
        self.normalisation = "corpus" if by_speaker and speakers is None else normalisation
        self.speakers = np.zeros(len(values)) if speakers is None else speakers
        # Arousal and valence may be read from the same outputs.
        self._outputs: dict[bytes, np.ndarray] = {}

    def decide(self, head: Head) -> Decisions:
        if (self.normalisation, self.adaptation) == ("training", "none"):
            return decide(head.evidence(head.outputs_of_raw(self.values)))
        key = head.array.tobytes()
        if key not in self._outputs:
            features = self._features(head)
            outputs = head.outputs(features)
            adapts = self.adaptation == "self_training"
            self._outputs[key] = self_train(features, outputs) if adapts else outputs
        return decide(head.evidence(self._outputs[key]))

    def _features(self, head: Head) -> np.ndarray:
        if self.normalisation == "training":
            return head.moments.normalise(self.values)
        if self.normalisation == "guarded_speaker":
            outputs = head.outputs(self._moments.normalise(self.values))
            return self._per_speaker(safe_strength(outputs, self.speakers))
        return self._shared_features

    def _per_speaker(self, strength: float = 0) -> np.ndarray:
        parts = parts_of(self.normalisation, self.values, self._moments, self.speakers, strength)
        return normalise_rows(self.values, parts, np.arange(len(self.values)))

    @cached_property
    def _shared_features(self) -> np.ndarray:
        if self.normalisation == "speaker":
            return self._per_speaker()
        return self._moments.normalise(self.values)

    @cached_property
    def _moments(self) -> Moments:
        return Moments.of(self.values)
