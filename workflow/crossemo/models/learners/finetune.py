"""Fine-tunes an encoder below the ridge's solution: a linear probe first, then the layers."""

from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from crossemo.core.settings import Settings
from crossemo.errors import InputError
from crossemo.features.encoder_settings import EncoderSet
from crossemo.features.poolings import RUNNING
from crossemo.models.dataset import Dataset
from crossemo.models.learners.neural import Neural
from crossemo.models.model import Cost

LEARNING_RATE, LORA_LEARNING_RATE = 5e-5, 5e-4
USUAL_RANK = 8


class FinetuneSettings(Settings):
    layers: Literal["all"] | Annotated[int, Field(ge=1)] = 2
    """How many layers learn, down from the highest that the feature set reads, or `all`."""
    lora: int | None = Field(default=None, ge=1, le=1024)
    """Train LoRA matrices of this rank, in place of the layers' weights. `true` is 8."""
    epochs: int = Field(default=4, ge=1)
    """The most epochs. Held-out speakers choose among them."""
    batch_size: int = Field(default=8, ge=2)
    """Items in a step."""
    learning_rate: float | None = Field(default=None, gt=0)
    """AdamW's rate in the first epoch, if not 5e-5, or 5e-4 with `lora`. It falls linearly."""

    @field_validator("lora", mode="before")
    @classmethod
    def _yes_is_no_rank_of_one(cls, given: Any) -> Any:
        return (USUAL_RANK if given else None) if isinstance(given, bool) else given

    def frozen_layers(self, depth: int) -> int:
        return 0 if self.layers == "all" else max(0, depth - self.layers)


class Finetune(Neural):
    name = "finetune"
    sentence = (
        "Starting from a ridge regression on its features, the encoder was fine-tuned by AdamW for"
        " up to {epochs} epochs on random crops of the items, with cross-entropy for classes and"
        " the CCC loss for ratings, and averaged with that ridge."
    )
    Settings = FinetuneSettings
    libraries = (*Neural.libraries, "peft")
    runs_encoder = True

    def __init__(self, settings: FinetuneSettings) -> None:
        rate = settings.learning_rate or (LORA_LEARNING_RATE if settings.lora else LEARNING_RATE)
        super().__init__(settings.model_copy(update={"learning_rate": rate}))

    def network(self, items: Dataset) -> Any:
        from crossemo.models.neural.tuned import Tuned

        return Tuned(items.encoder, items.vectors.shape[1], len(self.ridge.bias), self.settings)

    @property
    def design(self) -> str:
        layers, rank = self.settings.layers, self.settings.lora
        which = "All layers" if layers == "all" else f"The top {layers} of the layers"
        lora = f", through LoRA of rank {rank}" if rank else ""
        return f"{which} up to the highest one that was read were trained{lora}."

    @classmethod
    def frame_layers(cls, settings: FinetuneSettings, tapped: list[int]) -> list[int]:
        """Only what the frozen layers give, which is computed once and stored."""
        return [settings.frozen_layers(max(tapped))]

    @classmethod
    def frames_cost(cls, settings: Any, feature_set: Any, seconds: float, fits: bool) -> Cost:
        if not isinstance(feature_set, EncoderSet) or set(feature_set.pooling) - set(RUNNING):
            raise InputError(
                "`learner: finetune` needs the `features` of one speech encoder, pooled by their"
                " mean or deviation, such as `whisper-small`"
            )
        depth = max(feature_set.frame_layers())
        share = 1 - settings.frozen_layers(depth) / depth
        # A step costs three forward passes over half of an item, and the held-out items one more.
        # The frozen layers run once, as the point of departure.
        passes = 1 + 2 * settings.epochs if fits else 2
        megabytes = (feature_set.training_mb if fits else feature_set.weights_mb * 3) * share
        return Cost(
            feature_set.memory_mb(0) + megabytes, passes * share * feature_set.cpu_seconds(seconds)
        )
