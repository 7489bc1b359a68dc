"""Reads an audformat database, as `audb` delivers it: db.yaml, and a CSV or Parquet file a table.

The audformat package would import pandas at every start, and load the pickles beside the tables.
"""

import logging
import os
from pathlib import Path
from typing import Any

import yaml

from crossemo.corpora.cells import header_key, seconds
from crossemo.corpora.fields import FIELDS, LABELS, headers_of
from crossemo.corpora.recipe import YAML_LOADER
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import MOST_ROWS, read_sheet, read_text
from crossemo.corpora.table import Table, examples
from crossemo.dimensions import CLASSES
from crossemo.errors import InputError, unknown

HEADER = "db.yaml"
log = logging.getLogger(__name__)

Header = dict[str, Any]
# File, start and end. The times are empty for a whole file.
Segment = tuple[str, str, str]
# Column -> its value and the place that gave it.
Record = dict[str, tuple[str, str]]


def declared_by(location: str, settings: CorpusSettings) -> dict[str, Any]:
    """The title, licence, language and rating scale that the header states."""
    header = _header(location)
    rated = {name for dimension in CLASSES for name in headers_of(dimension, settings.columns)}
    schemes = [
        _scheme(header, column)
        for table in _chosen_tables(location, header, settings).values()
        for name, column in table.get("columns", {}).items()
        if _column_key(name, column, settings) in rated
    ]
    scales = {(s["minimum"], s["maximum"]) for s in schemes if {"minimum", "maximum"} <= s.keys()}
    if len(scales) > 1:
        raise InputError(
            f"{location}: the ratings are on several scales, {sorted(scales)}; choose among them "
            "with `tables` or `columns`"
        )
    return {
        "title": header.get("name"),
        "licence": header.get("license"),
        "citation": header.get("source"),
        "language": ", ".join(map(str, header.get("languages") or [])),
        "scale": next(iter(scales), None),
    }


def read_database(location: str, settings: CorpusSettings) -> tuple[Table, str]:
    """A row per labelled file or segment, with all that any table says about it; and the folder."""
    header, folder = _header(location), _folder(location)
    wanted = {name for field in FIELDS for name in headers_of(field, settings.columns)}
    wanted |= {header_key(name) for name in (*settings.where, *settings.exclude, *settings.codes)}
    labels = {name for field in LABELS for name in headers_of(field, settings.columns)}
    records: dict[Segment, Record] = {}
    for name, table in _chosen_tables(location, header, settings).items():
        _gather(records, _read_table(folder, name, table, header, settings), wanted)
    labelled = {segment: record for segment, record in records.items() if labels & record.keys()}
    if not labelled:
        raise InputError(
            f"{location}: no table has an emotion, arousal or valence; name the column that "
            "holds the labels, as in `columns: {emotion: NAME}`"
        )
    files = {file for file, _, _ in labelled}
    if bare := sorted({file for file, _, _ in records} - files):
        log.warning(
            f"{location}: {len(bare):,} files have no label and are left out: {examples(bare)}"
        )
    # A segment inherits what is said about its whole file.
    rows = [records.get((file, "", ""), {}) | record for (file, _, _), record in labelled.items()]
    names = sorted({name for row in rows for name in row})
    columns = {name: [row[name][0] if name in row else "" for row in rows] for name in names}
    columns |= dict(
        zip(("file", "start", "end"), map(list, zip(*labelled, strict=True)), strict=True)
    )
    places = [row[min(labels & row.keys())][1] for row in rows]
    return Table(location, places, columns), folder


def _folder(location: str) -> str:
    return os.path.dirname(location) if os.path.basename(location) == HEADER else location


def _header(location: str) -> Header:
    path = Path(_folder(location), HEADER)
    try:
        header = yaml.load(read_text(path), YAML_LOADER)
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(header, dict) or not isinstance(header.get("tables"), dict):
        raise InputError(f"{path} lists no tables; is it the header of an audformat database?")
    return header


def _chosen_tables(location: str, header: Header, settings: CorpusSettings) -> dict[str, Any]:
    tables = {str(name): table for name, table in header["tables"].items()}
    for name in settings.tables:
        if name not in tables:
            raise InputError(f"{location}: {unknown('table', name, tables)}")
    return {name: tables[name] for name in settings.tables or tables}


def _scheme(header: Header, column: dict[str, Any] | None) -> dict[str, Any]:
    return header.get("schemes", {}).get((column or {}).get("scheme_id")) or {}


def _column_key(name: object, column: dict[str, Any] | None, settings: CorpusSettings) -> str:
    """A column goes by its scheme's name, where that names a field and its own name does not."""
    own, scheme = header_key(str(name)), header_key(str((column or {}).get("scheme_id", "")))
    known = {header for field in FIELDS for header in headers_of(field, settings.columns)}
    return scheme if own not in known and scheme in known else own


def _read_table(
    folder: str, name: str, spec: dict[str, Any], header: Header, settings: CorpusSettings
) -> list[tuple[Segment, str, list[tuple[str, str]]]]:
    """Each row's segment, place and cells, with what the schemes say about those cells."""
    table = _stored(folder, name, "file")
    columns: list[tuple[str, list[str]]] = []
    for column, about in (spec.get("columns") or {}).items():
        key, cells = _column_key(column, about, settings), table.cells(header_key(str(column)))
        meanings = _meanings(folder, header, _scheme(header, about).get("labels"))
        if key in headers_of("emotion", settings.columns):
            # Numbered categories are named by their scheme.
            cells = [
                meanings.get(cell, {}).get("", cell) if cell.isdigit() else cell for cell in cells
            ]
        elif key in headers_of("speaker", settings.columns):
            for trait in sorted({trait for traits in meanings.values() for trait in traits} - {""}):
                columns.append((trait, [meanings.get(cell, {}).get(trait, "") for cell in cells]))
        columns.append((key, cells))
    starts, ends = (table.parsed(time, _time) for time in ("start", "end"))
    rows = []
    for row, (file, start, end) in enumerate(zip(table.cells("file"), starts, ends, strict=True)):
        segment = (file, "", "") if not end and not float(start or 0) else (file, start, end)
        rows.append((segment, table.places[row], [(key, cells[row]) for key, cells in columns]))
    return rows


def _time(cell: str) -> str:
    return "" if cell in ("", "NaT") else f"{seconds(cell):.6f}"


def _meanings(folder: str, header: Header, labels: object) -> dict[str, dict[str, str]]:
    """What a scheme says about each label. A plain description goes under the empty name."""
    if isinstance(labels, str):
        level = str(next(iter(header["misc_tables"][labels]["levels"])))
        table = _stored(folder, labels, level)
        traits = [name for name in table.columns if name != header_key(level)]
        return {
            label: {trait: table.columns[trait][row] for trait in traits}
            for row, label in enumerate(table.cells(header_key(level)))
        }
    if not isinstance(labels, dict):
        return {}
    return {
        str(label): {header_key(str(k)): str(v) for k, v in about.items() if v is not None}
        if isinstance(about, dict)
        else {"": str(about)}
        for label, about in labels.items()
    }


def _gather(
    records: dict[Segment, Record],
    rows: list[tuple[Segment, str, list[tuple[str, str]]]],
    wanted: set[str],
) -> None:
    for segment, place, cells in rows:
        record = records.setdefault(segment, {})
        for column, cell in cells:
            if cell and column in wanted:
                other, elsewhere = record.setdefault(column, (cell, place))
                if other != cell:
                    raise InputError(
                        f"{place}: {segment[0]!r} has the {column} {cell!r} here and {other!r} "
                        f"before ({elsewhere}); choose with `tables` or `columns`"
                    )


def _stored(folder: str, name: str, index: str) -> Table:
    path = Path(folder, f"db.{name}.parquet")
    if not path.exists():
        return read_sheet(path.with_suffix(".csv"), {index: [header_key(index)]}, encoding="utf_8")
    from crossemo.corpora.foreign_parquet import read_as_text

    columns = read_as_text(path, MOST_ROWS)
    count = len(next(iter(columns.values())))
    places = [f"{path}, row {row}" for row in range(1, count + 1)]
    return Table(str(path), places, {header_key(name): cells for name, cells in columns.items()})
