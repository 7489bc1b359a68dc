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
    """Gaussians. A Fisher vector has 90 values for each."""
    frames: int = Field(default=200_000, ge=1_000, le=2_000_000)
    """The most frames that a mixture is fitted on."""
    variance_floor: float = Field(default=1e-3, ge=1e-4)
    """The least variance, on standardised frames."""
    iterations: int = Field(default=100, ge=1)
    """The most EM steps."""


class FisherSettings(Settings):
    signed_sqrt: bool = True
    """Take each value's signed square root."""
    l2: bool = True
    """Scale each vector to length 1."""


class SvrSettings(Settings):
    c: float = Field(default=1.0, gt=0)
    """The SVR's cost."""
    epsilon: float = Field(default=0.1, ge=0)
    """The error that costs nothing, on a scale of 1 to 5."""


class FusionSettings(Settings):
    study: Literal["fusion"]
    """The kind of experiment."""
    corpora: list[Name] | None = None
    """The rated corpora that take part, if not all."""
    dimensions: list[Dimension] = Field(default=["arousal", "valence"], min_length=1)
    """What to learn, where every corpus rates it."""
    protocol: Literal["nested", "published"] = "nested"
    """`nested`, or `published`, which picks percentages on the test score and is optimistic."""
    folds: int | None = Field(default=None, ge=2)
    """Group-wise folds, up to 100, in place of one per group."""
    inner_folds: int = Field(default=5, ge=2)
    """The folds of the search for a percentage."""
    percents: list[Percent] = Field(default=list(range(10, 101, 10)), min_length=1)
    """The percentages of features to choose from."""
    fixed_percents: dict[Name, dict[Dimension, dict[Perspective, Percent]]] = Field(default={})
    """Percentages that are not searched for: `{calls: {arousal: {MP: 80, DC: 30}}}`."""
    neighbours: int = Field(default=5, ge=1)
    """The helper items whose ratings DC averages."""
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
