"""The config of a `study: fusion` experiment."""

from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from crossemo.errors import unknown
from crossemo.fusion.perspectives import PERSPECTIVES
from crossemo.settings import Name, Settings


def _known_perspective(name: str) -> str:
    if name not in PERSPECTIVES:
        raise ValueError(unknown("perspective", name, PERSPECTIVES))
    return name


Dimension = Literal["arousal", "valence"]
Percent = Annotated[int, Field(ge=1, le=100)]
Perspective = Annotated[str, AfterValidator(_known_perspective)]


class MixtureSettings(Settings):
    components: int = Field(default=128, ge=1, le=512)
    frames: int = Field(default=200_000, ge=1_000, le=2_000_000)
    variance_floor: float = Field(default=1e-3, ge=1e-4)
    iterations: int = Field(default=100, ge=1)


class FisherSettings(Settings):
    signed_sqrt: bool = True
    l2: bool = True


class SvrSettings(Settings):
    c: float = Field(default=1.0, gt=0)
    epsilon: float = Field(default=0.1, ge=0)


class FusionSettings(Settings):
    study: Literal["fusion"]
    corpora: list[Name] | None = None
    dimensions: list[Dimension] = Field(default=["arousal", "valence"], min_length=1)
    protocol: Literal["nested", "published"] = "nested"
    folds: int | None = Field(default=None, ge=2)
    inner_folds: int = Field(default=5, ge=2)
    percents: list[Percent] = Field(default=list(range(10, 101, 10)), min_length=1)
    fixed_percents: dict[Name, dict[Dimension, dict[Perspective, Percent]]] = Field(default={})
    neighbours: int = Field(default=5, ge=1)
    mixture: MixtureSettings = Field(default_factory=MixtureSettings)
    fisher: FisherSettings = Field(default_factory=FisherSettings)
    svr: SvrSettings = Field(default_factory=SvrSettings)

    @field_validator("dimensions", "percents")
    @classmethod
    def _in_order_and_once(cls, values: list) -> list:
        return sorted(set(values))

    @model_validator(mode="after")
    def _no_corpus_helps_itself(self) -> Self:
        for corpus in self.corpora or []:
            if (self.corpora or []).count(corpus) > 1:
                raise ValueError(f"corpus {corpus!r} is listed twice")
        return self
