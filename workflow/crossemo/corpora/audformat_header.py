"""db.yaml of an audformat database: its tables, its schemes and what it says about itself."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from crossemo.corpora.cells import header_key, number
from crossemo.corpora.fields import FIELDS, LABELS, headers_of
from crossemo.corpora.recipe import Recipe, parse_yaml
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_text
from crossemo.dimensions import CLASSES
from crossemo.errors import InputError, unknown

HEADER = "db.yaml"


class Part(BaseModel):
    """The format has more keys than are read here, and they are let through."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)


class Scheme(Part):
    # A list, a description or traits for each label, or the name of a table of traits.
    labels: Any = None
    minimum: float | None = None
    maximum: float | None = None


class Column(Part):
    scheme_id: str = ""


class TableHeader(Part):
    columns: dict[str, Column] = {}
    levels: dict[str, Any] = {}


class Header(Part):
    tables: dict[str, TableHeader]
    misc_tables: dict[str, TableHeader] = {}
    schemes: dict[str, Scheme] = {}
    name: str = ""
    author: str = ""
    source: str = ""
    license: str = ""
    languages: list[str] = []


def folder_of(location: str) -> str:
    """A database is named by its folder or by its header."""
    return os.path.dirname(location) if os.path.basename(location) == HEADER else location


def read_header(location: str) -> Header:
    path = Path(folder_of(location), HEADER)
    return parse_yaml(path, read_text(path), Header)


def columns_to_read(
    header: Header, settings: CorpusSettings, wanted: set[str]
) -> dict[str, list[tuple[str, str, Scheme]]]:
    """For each table, the columns that matter: stored name, name to go by, and scheme.

    `tables` chooses where the labels come from. Any table may supply the rest, such as speakers.
    """
    for name in settings.tables:
        if name not in header.tables:
            raise InputError(unknown("table", name, header.tables))
    labels = headers_for(LABELS, settings)
    found: dict[str, list[tuple[str, str, Scheme]]] = {}
    for name, table in header.tables.items():
        own = {header_key(stored) for stored in table.columns}
        for stored, column in table.columns.items():
            key, scheme = header_key(stored), header_key(column.scheme_id)
            if key not in wanted and scheme not in own:
                key = scheme
            if key in wanted and (key not in labels or name in (settings.tables or [name])):
                about = header.schemes.get(column.scheme_id, Scheme())
                found.setdefault(name, []).append((header_key(stored), key, about))
    return found


def headers_for(fields: tuple[str, ...], settings: CorpusSettings) -> set[str]:
    return {header for field in fields for header in headers_of(field, settings.columns)}


def wanted_headers(settings: CorpusSettings, asked: Sequence[str] = ()) -> set[str]:
    named = (*settings.where, *settings.exclude, *settings.codes, *settings.votes.values(), *asked)
    # A table's index has the times, and its raters have a column each.
    fields = tuple(field for field in FIELDS if field not in ("duration", "rater"))
    return headers_for(fields, settings) | set(map(header_key, named))


def _scale_of(scheme: Scheme) -> tuple[float, float] | None:
    """A scheme states its ends, or lists the points between them as its labels."""
    points = [scheme.minimum, scheme.maximum]
    if None in points and isinstance(scheme.labels, list | dict):
        with suppress(ValueError):
            points = [number(str(label)) for label in scheme.labels]
    ends = sorted({point for point in points if point is not None})
    return (ends[0], ends[-1]) if len(ends) > 1 else None


def declared_by(location: str, settings: CorpusSettings) -> Recipe:
    """The facts and the rating scale that a database states."""
    header = read_header(location)
    read = columns_to_read(header, settings, wanted_headers(settings)).values()
    stated = {(key, _scale_of(scheme)) for columns in read for _, key, scheme in columns}
    scales, dominance = (
        {scale for key, scale in stated if scale and key in headers_for(fields, settings)}
        for fields in (tuple(CLASSES), ("dominance",))
    )
    # A corpus has one scale, so dominance on another cannot be read beside the other ratings.
    apart: dict[str, list[str]] = {"dominance": []} if scales and dominance - scales else {}
    scales = scales or dominance
    if len(scales) > 1:
        raise InputError(
            f"{location}: the ratings are on several scales, {sorted(scales)}; choose among them "
            "with `tables` or `columns`"
        )
    return Recipe(
        title=header.name,
        licence=header.license,
        citation=". ".join(filter(None, (header.author, header.source))),
        language=", ".join(header.languages),
        columns=apart,
        scale=next(iter(scales), None),
    )
