"""Applies heads to recordings. The workflow and `crossemo predict` both do it here."""

import numpy as np

from crossemo.methods import ADAPTATIONS, NORMALISATIONS
from crossemo.methods.records import Evidence, Recordings, Step, Unlabelled
from crossemo.provenance import digest
from crossemo.recogniser.heads import Head
from crossemo.recogniser.predictors import Predictor
from crossemo.tasks.task import Answers


class Batch:
    """The raw features of the recordings to label and, if known, who speaks. It has no labels."""

    def __init__(
        self,
        values: np.ndarray,
        speakers: np.ndarray | None,
        normalisation: str,
        adaptation: str = "none",
    ) -> None:
        if speakers is None and NORMALISATIONS[normalisation].uses_speakers:
            normalisation = "corpus"
        self.normalisation, self.adaptation = NORMALISATIONS[normalisation], ADAPTATIONS[adaptation]
        self.speakers = speakers
        self.recordings = Recordings(
            values, np.zeros(len(values)) if speakers is None else speakers
        )
        # Heads often share their normalised features, and arousal and valence their outputs.
        self._features: tuple[str, np.ndarray] | None = None
        self._outputs: tuple[Predictor, np.ndarray] | None = None

    @property
    def steps(self) -> tuple[Step, ...]:
        return self.normalisation.step(None), self.adaptation.step(None)

    def answers(self, head: Head) -> Answers:
        if not (self._outputs and self._outputs[0] is head.predictor):
            features = self._normalised(head)
            seen = Unlabelled(
                features, head.predictor.outputs(features), self.speakers, head.chosen
            )
            self._outputs = head.predictor, self.adaptation.adapt(seen)
        return head.answers(self._outputs[1])

    def _normalised(self, head: Head) -> np.ndarray:
        recordings = self.recordings

        def evidence() -> Evidence:
            outputs = head.predictor.outputs(recordings.moments.normalise(recordings.values))
            return Evidence(outputs, recordings.speakers)

        parts = self.normalisation.parts(recordings, head.moments, evidence)
        name = digest(b"".join(one.mean.tobytes() + one.deviation.tobytes() for _, one in parts))
        if not (self._features and self._features[0] == name):
            self._features = None
            self._features = name, recordings.normalised(parts)
        return self._features[1]
