"""One corpus's part of the config."""

import codecs
import os
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from crossemo.corpora.cells import header_key, plain
from crossemo.corpora.emotions import DEFAULT_MAPPING, Mapping
from crossemo.corpora.fields import FIELDS
from crossemo.corpora.folders import compile_pattern
from crossemo.dimensions import CLASSES
from crossemo.errors import unknown
from crossemo.settings import Settings

__all__ = ["DEFAULT_MAPPING", "CorpusSettings", "Mapping", "Reading"]

SOURCES = ("recipe", "sheet", "folder", "audformat")
# A key -> the sources that it goes with.
ONLY_WITH = {
    "path": ("recipe", "sheet"),
    "subset": ("recipe",),
    "pattern": ("recipe", "folder"),
    "ignore": ("recipe", "folder"),
    "worksheet": ("sheet",),
    "encoding": ("sheet",),
    "tables": ("audformat",),
}
SHAPE_THE_CLIPS = {*SOURCES, *ONLY_WITH, "columns", "codes", "where", "exclude"}


def _text(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError("YAML reads yes, no, on, off, true and false as switches; quote the word")
    return "" if given is None else given


def _listed(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def _home(given: Any) -> Any:
    return os.path.expanduser(given) if isinstance(given, str | os.PathLike) else given


def _compiles(pattern: str) -> str:
    compile_pattern(pattern)
    return pattern


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
Headers = Annotated[
    list[str], BeforeValidator(lambda given: _listed([] if given is None else given))
]
Location = Annotated[str, Field(min_length=1), BeforeValidator(_home)]
# A column -> the values that are meant. An empty cell is "" or null.
Selection = dict[str, Annotated[Texts, Field(min_length=1)]]


class Reading(Settings):
    """How a corpus is read and described: what a recipe says, and a config may say otherwise."""

    pattern: Annotated[str, AfterValidator(_compiles)] | None = None
    ignore: Texts = []
    columns: dict[str, Headers] = {}
    codes: dict[str, dict[Text, Text]] = {}

    mapping: Mapping = {}
    scale: tuple[float, float] | None = None
    threshold: dict[str, float] = {}
    classes_from: Literal["categories", "ratings"] | None = None

    title: str | None = None
    language: Text | None = None
    style: str | None = None
    citation: str | None = None
    licence: str | None = None

    @field_validator("columns")
    @classmethod
    def _known_fields(cls, columns: dict[str, list[str]]) -> dict[str, list[str]]:
        for field, headers in columns.items():
            if field not in FIELDS:
                raise ValueError(unknown("field", field, FIELDS))
            if len(headers) > 1 and field not in CLASSES:
                raise ValueError(f"{field} takes one column; only ratings take one per rater")
        return columns

    @field_validator("codes")
    @classmethod
    def _plain_codes(cls, codes: dict[str, dict[str, str]]) -> dict[str, dict[str, str]]:
        tidy: dict[str, dict[str, str]] = {}
        for column, meanings in codes.items():
            for code, meaning in meanings.items():
                if (
                    tidy.setdefault(header_key(column), {}).setdefault(plain(code), meaning)
                    != meaning
                ):
                    raise ValueError(
                        f"{code!r} has two meanings; case and leading zeros do not count"
                    )
        return tidy

    @field_validator("scale")
    @classmethod
    def _rising(cls, scale: tuple[float, float] | None) -> tuple[float, float] | None:
        if scale and scale[0] >= scale[1]:
            raise ValueError("a scale is [low, high], with low below high")
        return scale

    @field_validator("threshold", mode="before")
    @classmethod
    def _per_dimension(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return {} if given is None else dict.fromkeys(CLASSES, given)
        for dimension in given:
            if dimension not in CLASSES:
                raise ValueError(unknown("dimension", dimension, CLASSES))
        return given


class CorpusSettings(Reading):
    """Where a corpus is, and which part of it is meant. config/README.md explains each key."""

    recipe: str | None = None
    sheet: Location | None = None
    folder: Location | None = None
    audformat: Location | None = None

    path: Location | None = None
    subset: str | None = None
    worksheet: str | None = None
    encoding: str | None = None
    tables: Texts = []
    where: Selection = {}
    exclude: Selection = {}

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"unknown encoding {name!r}; examples are cp1250 and cp932") from None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        given = [source for source in SOURCES if getattr(self, source)]
        if len(given) != 1:
            raise ValueError(f"a corpus needs exactly one of {', '.join(SOURCES)}")
        for key, sources in ONLY_WITH.items():
            if getattr(self, key) and given[0] not in sources:
                raise ValueError(f"`{key}` goes with {' or '.join(sources)}, not with {given[0]}")
        if self.folder and not self.pattern:
            raise ValueError("a folder needs a `pattern`, such as '{speaker}_{emotion}_*.wav'")
        return self

    def audio_part(self) -> dict[str, Any]:
        """The settings that decide the clips. They are valid settings by themselves."""
        return self.model_dump(mode="json", include=SHAPE_THE_CLIPS, exclude_defaults=True)
