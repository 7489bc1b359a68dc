"""Turns the worksheets of an xlsx, xls or ods file into rows of text."""

import datetime
import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum

from crossemo.errors import InputError

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MOST_UNPACKED_BYTES = 2**30

# Each row's number, counted from 1, and its cells.
Rows = Iterator[tuple[int, list[str]]]


def read_worksheets(path: Path, data: bytes) -> dict[str, Callable[[], Rows]]:
    """For each worksheet's name, a function that goes through its rows."""
    try:
        if data.startswith(WORKBOOK_SIGNATURES[0]):
            _check_size(path, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return {
            sheet.name: partial(_rows, _load(book, sheet.name))
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as a workbook: {error}") from None


def _load(book: Any, name: str) -> Any:
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _check_size(path: Path, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise InputError(f"{path} unpacks to more than 1 GB, the limit for a workbook")


def _rows(sheet: Any) -> Rows:
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    # A cell that is merged downwards shows its value in each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in cells[top + 1 : bottom + 1]:
            row[left : left + 1] = cells[top][left : left + 1]
    for number, row in enumerate(cells, 1):
        yield number, [cell if isinstance(cell, str) else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        # A workbook stores the speaker 7 as 7.0.
        return str(int(cell)) if cell.is_integer() else repr(cell)
    if isinstance(cell, datetime.timedelta):
        return f"{cell.total_seconds():.6f}"
    # An error, such as #REF!, keeps its text, so that it does not pass for an empty cell.
    return str(getattr(cell, "value", cell))
