"""The config of a `study: cross_corpus` experiment. The defaults are the paper's protocol."""

from itertools import permutations
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from crossemo.scoring.systems import FULL_SHARE, POOLED, SINGLE, VOTE, WITHIN
from crossemo.settings import Name, Settings

Dimension = Literal["arousal", "valence", "emotion"]
Percent = Annotated[int, Field(ge=1, le=100)]

# A preset changes defaults, so any key given beside it wins.
PRESETS: dict[str, dict[str, Any]] = {
    "best": {
        "features": "whisper-small",
        "training": [POOLED],
        "percents": [FULL_SHARE],
        "normalisation": "guarded_speaker",
        "learner": "ridge",
        "quadrants": True,
        "adaptation": "self_training",
    }
}


class SvmSettings(Settings):
    c: float = Field(default=0.05, gt=0)


class RidgeSettings(Settings):
    penalties: list[Annotated[float, Field(ge=1e-6)]] = Field(
        default=[3e-4, 1e-3, 3e-3], min_length=1
    )


class CrossCorpusSettings(Settings):
    study: Literal["cross_corpus"] = "cross_corpus"
    preset: Literal["best"] | None = None
    corpora: list[Name] | None = None
    features: str = "emo_large"
    dimensions: list[Dimension] = Field(default=["arousal", "valence"], min_length=1)
    training: list[Literal["single", "pooled", "vote", "within"]] = Field(
        default=["single"], min_length=1
    )
    folds: int = Field(default=5, ge=2)
    normalisation: Literal["corpus", "speaker", "guarded_speaker", "training"] = "corpus"
    percents: list[Percent] = Field(default=[25, 50, 75, 100], min_length=1)
    selector: Literal["prototypicality", "random", "closeness"] = "prototypicality"
    learner: Literal["svm", "ridge"] = "svm"
    svm: SvmSettings = Field(default_factory=SvmSettings)
    ridge: RidgeSettings = Field(default_factory=RidgeSettings)
    quadrants: bool = False
    adaptation: Literal["none", "self_training"] = "none"
    advice: bool = False

    @model_validator(mode="before")
    @classmethod
    def _with_preset(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return PRESETS.get(str(given.get("preset")).lower(), {}) | given

    @field_validator("corpora", "dimensions", "percents", "training")
    @classmethod
    def _in_order_and_once(cls, values: list | None) -> list | None:
        return values and sorted(set(values))

    @model_validator(mode="after")
    def _no_setting_is_ignored(self) -> Self:
        for learner, default in (("svm", SvmSettings()), ("ridge", RidgeSettings())):
            if getattr(self, learner) != default and self.learner != learner:
                raise ValueError(f"`{learner}` has no effect without `learner: {learner}`")
        return self

    @property
    def by_speaker(self) -> bool:
        return self.normalisation in ("speaker", "guarded_speaker")

    @property
    def adapts(self) -> bool:
        """Whether an item's answer depends on the other items of its corpus."""
        return self.normalisation != "training" or self.adaptation != "none"

    @property
    def uses_test_audio(self) -> bool:
        return self.adapts or self.selects_by_target(min(self.percents))

    def selects_by_target(self, percent: int) -> bool:
        return self.selector == "closeness" and percent < FULL_SHARE

    @property
    def final_percent(self) -> int:
        """The share of the final model, which has no target to be close to."""
        return FULL_SHARE if self.selector == "closeness" else max(self.percents)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """Each `train` and `test` that is scored. Votes and advice are made of single models."""
        corpora, kinds = self.corpora or [], self.training
        singles = SINGLE in kinds or VOTE in kinds or self.advice
        return [
            *(permutations(corpora, 2) if singles else ()),
            *((corpus, corpus) for corpus in corpora if WITHIN in kinds),
            *((kind, corpus) for kind in (POOLED, VOTE) if kind in kinds for corpus in corpora),
        ]
