"""Reads one sheet or several as a corpus."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from crossemo.corpora.cells import header_key, plain
from crossemo.corpora.fields import files_of, name_fields, wanted_in_header
from crossemo.corpora.folders import stem
from crossemo.corpora.locating import EMBEDDED, FOLDER, ID_PREFIX
from crossemo.corpora.patterns import fields_of, match_names
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_sheet
from crossemo.corpora.table import Table, check_size, stacked
from crossemo.corpora.utterances import SHEET_PATH
from crossemo.errors import InputError
from crossemo.wording import examples


def read_sheets(given: Sequence[str], settings: CorpusSettings) -> Table:
    """The rows of all the sheets, with named fields. A * in a sheet's name stands for any text."""
    paths = sheet_files(given)
    real = list(map(os.path.realpath, paths))
    if len(set(real)) < len(real):
        twice = next(path for path, own in zip(paths, real, strict=True) if real.count(own) > 1)
        raise InputError(f"`sheet` names {twice} twice")
    folders = [os.path.dirname(os.path.abspath(path)) for path in paths]
    top, tables, rows = os.path.commonpath(folders), [], 0
    below = [os.path.relpath(folder, top) if folder != top else "" for folder in folders]
    for path, name, folder in zip(paths, _names(paths, below), below, strict=True):
        table = _read(path, name, settings)
        if len(paths) > 1:
            table = table.with_constant(SHEET_PATH, path)
        # Two folders may each have a 001.wav.
        if folder and not settings.path:
            table = table.with_constant(ID_PREFIX, folder)
        check_size(f"{path}, with the sheets before it,", rows := rows + len(table.places), 1)
        tables.append(table)
    if len({"file" in table.fields for table in tables}) > 1:
        lacking = next(table for table in tables if "file" not in table.fields)
        raise InputError(f"{lacking.source} has no column 'file', and the other sheets have one")
    if not rows:
        raise InputError(f"{tables[0].source} has no rows below its header")
    return _with_embedded_names(stacked(tables))


def sheet_files(given: Sequence[str]) -> list[str]:
    return [path for one in given for path in _expanded(one)]


def _expanded(sheet: str) -> list[str]:
    if "*" not in sheet or os.path.exists(sheet):
        return [sheet]
    if found := sorted(glob.glob(glob.escape(sheet).replace("[*]", "*"), recursive=True)):
        return found
    raise InputError(f"no file is named like {sheet}")


def _names(paths: list[str], below: list[str]) -> list[str]:
    """What tells the sheets apart: train.csv is `train`, and so is train/metadata.csv."""
    stems = list(map(stem, paths))
    whole = list(map(os.path.join, below, stems))
    return next((names for names in (stems, below) if len({*names} - {""}) == len(paths)), whole)


def _read(path: str, name: str, settings: CorpusSettings) -> Table:
    votes = [header_key(header) for header in settings.votes.values()]
    table = read_sheet(Path(path), wanted_in_header(settings.columns, votes), settings)
    if "sheet" not in table.columns:
        table = table.with_constant("sheet", name)
    if EMBEDDED in table.columns:
        table = table.with_constant(FOLDER, path)
    else:
        table = table.with_constant(FOLDER, settings.path or os.path.dirname(path))
    if settings.pattern:
        table = _with_fields_of_names(table, settings.pattern, settings)
    return name_fields(table, settings.columns, bool(votes))


def _with_fields_of_names(table: Table, pattern: str, settings: CorpusSettings) -> Table:
    files = [file.replace("\\", "/") for file in files_of(table, settings.columns)]
    matches = match_names(files, pattern, table.places.__getitem__)
    if strays := [row for row, file in enumerate(files) if file and not matches[row]]:
        raise InputError(
            f"{table.places[strays[0]]}: {len(strays):,} of {len(files):,} files are not named "
            f"like `{pattern}`: {examples([files[row] for row in strays])}"
        )
    fields = fields_of(matches, pattern)
    for name in fields.keys() & table.columns.keys():
        if list(map(plain, fields[name])) != table.parsed(name, plain):
            raise InputError(
                f"{table.source}: the column {name!r} and the pattern's field of that name differ; "
                "give the field another name"
            )
    return table.with_columns(fields)


def _with_embedded_names(table: Table) -> Table:
    """Embedded audio goes by the names that it was stored with, if they tell its rows apart."""
    files = table.cells("file")
    if EMBEDDED not in table.columns or (all(files) and len(set(files)) == len(files)):
        return table
    rows = zip(files, table.columns[FOLDER], table.columns[EMBEDDED], strict=True)
    names = [f"{os.path.basename(path)}#{at.split()[0]}" if at else file for file, path, at in rows]
    return table.with_columns({"file": names})
