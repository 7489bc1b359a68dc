"""The config of a `study: cross_corpus` experiment. The defaults are the paper's protocol."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from crossemo.settings import Name, Settings

Dimension = Literal["arousal", "valence"]
Percent = Annotated[int, Field(ge=1, le=100)]


class SvmSettings(Settings):
    c: float = Field(0.05, gt=0)


class CrossCorpusSettings(Settings):
    study: Literal["cross_corpus"] = "cross_corpus"
    corpora: list[Name] | None = None
    features: str = "emo_large"
    dimensions: list[Dimension] = Field(["arousal", "valence"], min_length=1)
    percents: list[Percent] = Field([25, 50, 75, 100], min_length=1)
    selector: Literal["prototypicality", "random"] = "prototypicality"
    svm: SvmSettings = Field(default_factory=SvmSettings)

    @field_validator("corpora", "dimensions", "percents")
    @classmethod
    def _in_order_and_once(cls, values: list | None) -> list | None:
        return values and sorted(set(values))
