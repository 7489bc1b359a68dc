"""Reads a sheet as people save it: delimited text or a workbook."""

import csv
import io
import logging
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise, zip_longest
from pathlib import Path

from crossemo.corpora.cells import header_key
from crossemo.corpora.fields import missing_column
from crossemo.corpora.table import Table
from crossemo.corpora.workbooks import WORKBOOK_SIGNATURES, Rows, read_worksheets
from crossemo.errors import InputError, unknown
from crossemo.wording import examples

MOST_ROWS = 1_000_000
MOST_COLUMNS = 16_384
MOST_CELLS = 50_000_000
MOST_BYTES = 256 * 2**20
HEADER_WITHIN_ROWS = 100
DELIMITERS = ",;\t|"
# Given more code pages to choose from, detection misreads Western sheets with few accents.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252"]
PADDING = " \t\r\n\xa0\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
log = logging.getLogger(__name__)

# A name for messages -> the headers that will do for it.
Required = dict[str, list[str]]


def read_sheet(
    path: Path, required: Required, worksheet: str | None = None, encoding: str | None = None
) -> Table:
    """The rows below the header, which is the first row that holds every required column."""
    data = _read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return _from_workbook(path, data, required, worksheet)
    text = _decode(path, data, encoding)
    heads = {mark: _head(_records(path, text, mark)) for mark in DELIMITERS}
    delimiter = max(heads, key=lambda mark: _best_header(heads[mark], required)[0])
    return _table(str(path), _records(path, text, delimiter), required, delimiter == ";")


def read_text(path: Path) -> str:
    return _decode(path, _read_bytes(path), None)


def _read_bytes(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is {'a folder, not a sheet' if path.is_dir() else 'not there'}")
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than {MOST_BYTES // 2**20} MB, the limit for a sheet")
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def _decode(path: Path, data: bytes, encoding: str | None) -> str:
    from charset_normalizer import from_bytes

    # File names and numbers look like noise to it, so its limit on noise is lifted.
    match = from_bytes(
        data, cp_isolation=[encoding] if encoding else ENCODINGS, threshold=math.inf
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            f"{path} is neither a workbook nor text in {encoding or 'a usual encoding'}; "
            "save it as UTF-8 CSV, or name its `encoding`"
        )
    if match.encoding == "cp1252" and not encoding and re.search(r"[^\W\x00-\x7f]", text):
        log.warning(f"{path} is read as Western Windows text; if it is not, name its `encoding`")
    return text


def _records(path: Path, text: str, delimiter: str) -> Rows:
    """Rows numbered as a spreadsheet shows them. Reading stops with the caller, so it is lazy."""
    pending: list[str] = []

    def lines() -> Iterator[str]:
        for line in io.StringIO(text, newline=""):
            pending.append(line)
            yield line

    done = 0
    try:
        reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            # A stray quotation mark would swallow the rows below it. Within one line it is text.
            if len(pending) > 1:
                next(csv.reader(pending, delimiter=delimiter, skipinitialspace=True, strict=True))
            pending.clear()
            done += 1
            yield done, cells
    except csv.Error:
        raise InputError(
            f"{path}, row {done + 1}: a quotation mark is not closed, or a cell is longer "
            f"than {csv.field_size_limit():,} characters"
        ) from None


def _head(rows: Rows) -> list[tuple[int, list[str]]]:
    """The rows among which the header is looked for."""
    head = []
    try:
        for row in islice(rows, HEADER_WITHIN_ROWS):
            head.append(row)
    except InputError:
        pass  # Perhaps only the wrong delimiter. With the right one, the full read reports it.
    return head


def _best_header(
    head: Iterable[tuple[int, list[str]]], required: Required
) -> tuple[tuple[int, int], int, list[str]]:
    """The row most like a header: how well it fits, its number and its keys."""
    best: tuple[tuple[int, int], int, list[str]] = ((0, 0), 1, [])
    for number, cells in head:
        keys = [header_key(cell) for cell in cells[:MOST_COLUMNS]]
        held = sum(not set(headers).isdisjoint(keys) for headers in required.values())
        fit = (held, sum(map(bool, keys)))
        if held == len(required):
            return fit, number, keys
        if fit > best[0]:
            best = fit, number, keys
    return best


def _from_workbook(path: Path, data: bytes, required: Required, worksheet: str | None) -> Table:
    sheets = read_worksheets(path, data)
    if worksheet is None:
        fits = {name: _best_header(_head(rows()), required)[0] for name, rows in sheets.items()}
        whole = [name for name, fit in fits.items() if fit[0] == len(required)]
        if len(whole) > 1:
            raise InputError(
                f"{path}: the worksheets {examples(whole)} could each be the sheet; "
                "name one as `worksheet`"
            )
        worksheet = max(fits, key=fits.__getitem__, default="")
    if worksheet not in sheets:
        raise InputError(f"{path}: {unknown('worksheet', worksheet, sheets)}")
    source = str(path) if len(sheets) == 1 else f"{path}, worksheet {worksheet!r}"
    return _table(source, sheets[worksheet](), required, decimal_comma=False)


def _table(source: str, rows: Rows, required: Required, decimal_comma: bool) -> Table:
    _, header_row, keys = _best_header(islice(rows, HEADER_WITHIN_ROWS), required)
    if not any(keys):
        raise InputError(f"{source} has no header in its first {HEADER_WITHIN_ROWS} rows")
    for field, headers in required.items():
        if set(headers).isdisjoint(keys):
            place = f"{source}, row {header_row}"
            raise InputError(missing_column(place, field, [key for key in keys if key]))
    numbers, body = _body(source, rows, keys)
    columns = {
        key: [cell.strip(PADDING) for cell in cells]
        for key, cells in zip_longest(keys, zip_longest(*body, fillvalue=""), fillvalue="")
        if key
    }
    return Table(
        source,
        [f"{source}, row {number}" for number in numbers],
        {key: cells or [""] * len(body) for key, cells in columns.items()},
        frozenset(key for key, count in Counter(keys).items() if count > 1),
        decimal_comma,
    )


def _body(source: str, rows: Rows, keys: list[str]) -> tuple[list[int], list[Sequence[str]]]:
    """The rows that hold data, and their numbers."""
    numbers: list[int] = []
    body: list[Sequence[str]] = []
    width = len(keys)
    headed = [column for column, key in enumerate(keys) if key]
    marker, last = headed[0], headed[-1]
    most = min(MOST_ROWS, MOST_CELLS // (last + 1))
    # A decimal comma without quotation marks may push only an empty cell over the edge.
    maybe_split: dict[int, int] = {}
    shortest = math.inf
    for number, cells in rows:
        if not "".join(cells).strip(PADDING):
            continue
        if len(cells) > width:
            if "".join(cells[width:]).strip(PADDING):
                raise _too_wide(source, number, len(cells), width)
            if any(left.isdigit() and right.isdigit() for left, right in pairwise(cells)):
                maybe_split.setdefault(len(cells), number)
        shortest = min(shortest, len(cells))
        # Sheets that were joined end to end repeat their header.
        alike = len(cells) > marker and cells[marker][:1].lower() in (keys[marker][0], "\ufeff")
        if alike and all(header_key(cell) == key for cell, key in zip(cells, keys, strict=False)):
            continue
        if len(body) == most:
            raise InputError(
                f"{source} is over the limit for a sheet: {MOST_ROWS:,} rows, {MOST_CELLS:,} cells"
            )
        numbers.append(number)
        # The garbage collector stops tracking a tuple of strings, but would rescan every list.
        body.append(tuple(cells[: last + 1]))
    for length, number in maybe_split.items():
        if length > shortest:
            raise _too_wide(source, number, length, width)
    return numbers, body


def _too_wide(source: str, row: int, cells: int, headers: int) -> InputError:
    return InputError(
        f"{source}, row {row}: {cells} cells under {headers} headers. "
        "A cell that holds the delimiter, such as 3,5, needs quotation marks"
    )
