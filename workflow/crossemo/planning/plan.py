"""The shape of a run: all that rules need in order to name their files and size their jobs."""

from functools import cached_property

from pydantic import BaseModel

from crossemo.config import Config
from crossemo.cross_corpus.settings import CrossCorpusSettings
from crossemo.features.settings import BUILT_IN, FRAMES, FeatureSet
from crossemo.fusion.settings import FusionSettings


class CorpusPlan(BaseModel):
    """A corpus's size. Where it is yet to be fetched, the counts are upper bounds."""

    # The folder that a rule downloads or generates it into, or None for a user's own.
    fetched: str | None
    synthetic: bool
    items: int
    speakers: int
    groups: int
    seconds: float
    longest_seconds: float
    shards: int
    # The check of all corpora's audio that its `labels` and `speakers`, and so training, wait for.
    audio_checks: dict[str, str] = {}


class Plan(BaseModel):
    """The config has each experiment's corpora filled in. Only corpora in use are planned."""

    config: Config
    corpora: dict[str, CorpusPlan]
    audio_check: str

    @cached_property
    def cross_corpus(self) -> dict[str, CrossCorpusSettings]:
        experiments = sorted(self.config.experiments.items())
        return {name: one for name, one in experiments if isinstance(one, CrossCorpusSettings)}

    @cached_property
    def fusion(self) -> dict[str, FusionSettings]:
        experiments = sorted(self.config.experiments.items())
        return {name: one for name, one in experiments if isinstance(one, FusionSettings)}

    @cached_property
    def feature_sets(self) -> dict[str, FeatureSet]:
        """The sets in use, by the name of their folder."""
        used = dict(self.config.feature_set(one.features) for one in self.cross_corpus.values())
        return used | ({FRAMES: BUILT_IN[FRAMES]} if self.fusion else {})

    def corpora_of(self, experiment: str) -> list[str]:
        return list(self.config.experiments[experiment].corpora or ())

    def features_of(self, experiment: str) -> str:
        """The name of an experiment's feature set."""
        if experiment in self.fusion:
            return FRAMES
        return self.config.feature_set(self.cross_corpus[experiment].features)[0]

    def matrix_mb(self, feature_set: str, corpus: str) -> float:
        """The size of a corpus's features in float32."""
        size = self.corpora[corpus]
        if feature_set == FRAMES:
            return size.seconds * 60 * 45 * 4e-6
        return size.items * self.feature_sets[feature_set].width * 4e-6

    def synthetic(self, experiment: str) -> bool:
        return any(self.corpora[corpus].synthetic for corpus in self.corpora_of(experiment))
