"""The feature sets that a config can name or define. A new kind joins `KINDS`."""

from typing import Annotated, Any

from pydantic import Discriminator, Tag

from crossemo.features.conf_files import NAMED_SETS
from crossemo.features.encoder_settings import NAMED_ENCODERS, EncoderSet
from crossemo.features.file_settings import FileSet
from crossemo.features.smile_settings import FRAMES, OpenSmileSet

__all__ = ["BUILT_IN", "FRAMES", "ExtractedSet", "FeatureSet"]

# By the key that only this kind has.
KINDS = {"encoder": EncoderSet, "files": FileSet, "opensmile": OpenSmileSet}
# The kinds that are made from audio.
ExtractedSet = OpenSmileSet | EncoderSet


def _kind_of(given: Any) -> str:
    keys = given if isinstance(given, dict) else getattr(type(given), "model_fields", ())
    return next((key for key in KINDS if key in keys), "opensmile")


FeatureSet = Annotated[
    Annotated[OpenSmileSet, Tag("opensmile")]
    | Annotated[EncoderSet, Tag("encoder")]
    | Annotated[FileSet, Tag("files")],
    Discriminator(_kind_of),
]

BUILT_IN: dict[str, FeatureSet] = {
    name: OpenSmileSet(opensmile=name, level=named.level) for name, named in NAMED_SETS.items()
}
BUILT_IN |= {name: EncoderSet(**definition) for name, definition in NAMED_ENCODERS.items()}
