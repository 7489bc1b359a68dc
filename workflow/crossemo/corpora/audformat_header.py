"""db.yaml of an audformat database: its tables, its schemes and what it says about itself."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from crossemo.corpora.cells import header_key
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
    header: Header, settings: CorpusSettings
) -> dict[str, list[tuple[str, str, Scheme]]]:
    """For each table, the columns that matter: stored name, name to go by, and scheme.

    `tables` chooses where the labels come from. Any table may supply the rest, such as speakers.
    """
    for name in settings.tables:
        if name not in header.tables:
            raise InputError(unknown("table", name, header.tables))
    wanted, labels = wanted_headers(settings), headers_for(LABELS, settings)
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


def wanted_headers(settings: CorpusSettings) -> set[str]:
    named = map(header_key, (*settings.where, *settings.exclude, *settings.codes))
    return headers_for(FIELDS, settings) | set(named)


def declared_by(location: str, settings: CorpusSettings) -> Recipe:
    """The facts and the rating scale that a database states."""
    header = read_header(location)
    rated = headers_for(tuple(CLASSES), settings)
    scales = {
        (scheme.minimum, scheme.maximum)
        for columns in columns_to_read(header, settings).values()
        for _, key, scheme in columns
        if key in rated and scheme.minimum is not None and scheme.maximum is not None
        if scheme.minimum < scheme.maximum
    }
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
        scale=next(iter(scales), None),
    )
