"""Reads a sheet as people and their tools save it. Its content tells its format."""

import re
from pathlib import Path

from crossemo.corpora.delimited import read_delimited
from crossemo.corpora.grids import Wanted, header_fit, table_of
from crossemo.corpora.json_sheets import JSON_ENDINGS, JSON_START, read_json
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.table import Table
from crossemo.corpora.tiers import READERS, table_of_tiers
from crossemo.corpora.workbooks import WORKBOOK_SIGNATURES, read_worksheets
from crossemo.errors import InputError, unknown
from crossemo.wording import examples

MOST_BYTES = 256 * 2**20
# Given more code pages to choose from, detection misreads Western sheets with few accents.
ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252"
FIRST_CHARACTERS = 4_000
KALDI_FILES = ("wav.scp", "utt2spk", "segments", "spk2utt", "utt2emo")
AS_A_SHEET = "as CSV with a row per clip or span: file, start, end, speaker and emotion"
# What each format that is not read begins with, and the way on.
UNREAD = {
    re.compile(r"(?:%.*\n|\s)*@relation\b", re.I): "is an ARFF file; have Weka save it",
    re.compile(r'(?=.*annotation)(?=.*"start"+\s*:).*"labels"+\s*:', re.S): (
        "is an export of Label Studio, with each recording's regions in one cell; write them out"
    ),
}


def read_sheet(path: Path, wanted: Wanted, settings: CorpusSettings) -> Table:
    """A sheet's rows as text, whichever of the formats it is in."""
    if path.name in KALDI_FILES or (path / KALDI_FILES[0]).is_file():
        raise InputError(
            f"{path} is Kaldi's data; join its files by utterance, and save them {AS_A_SHEET}"
        )
    if _read_bytes(path, 4) == b"PAR1":
        from crossemo.corpora.foreign_parquet import read_parquet

        return read_parquet(path)
    data = _read_bytes(path)
    if data.startswith(WORKBOOK_SIGNATURES):
        return _from_workbook(path, data, wanted, settings)
    text = _decode(path, data, settings.encoding)
    start = text[:FIRST_CHARACTERS]
    for signature, read_tiers in READERS.items():
        if signature.match(start) and not settings.header:
            return table_of_tiers(path, read_tiers(path, text), settings)
    for signature, what in UNREAD.items():
        if signature.match(start):
            raise InputError(f"{path} {what} {AS_A_SHEET}")
    if JSON_START.match(start) or (start.strip() and path.suffix.lower() in JSON_ENDINGS):
        return read_json(path, text, wanted)
    return read_delimited(path, text, wanted, settings.header)


def read_keyed(path: Path, key: str) -> Table:
    """A sheet that belongs to a recipe or a database, and must have the column `key`."""
    table = read_sheet(path, [{key}], CorpusSettings(sheet=[str(path)]))
    if key not in table.columns:
        raise InputError(f"{table.header_place}: no column {key!r}, only {examples(table.headers)}")
    return table


def read_text(path: Path) -> str:
    return _decode(path, _read_bytes(path), None)


def _read_bytes(path: Path, count: int = -1) -> bytes:
    try:
        if not path.is_file():
            raise InputError(
                f"{path} is {'a folder, not a sheet' if path.is_dir() else 'not there'}"
            )
        if count < 0 and path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"{path} is larger than {MOST_BYTES // 2**20} MB, the limit for a sheet"
            )
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None


def _decode(path: Path, data: bytes, encoding: str | None) -> str:
    from chardet import detect

    try:
        found = (
            encoding
            or detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS.split())[
                "encoding"
            ]
        )
        return data.decode(found or "")
    except (UnicodeError, LookupError):
        raise InputError(
            f"{path} is neither a workbook nor text in {encoding or 'a usual encoding'}; "
            "save it as UTF-8 CSV, or name its `encoding`"
        ) from None


def _from_workbook(path: Path, data: bytes, wanted: Wanted, settings: CorpusSettings) -> Table:
    sheets, worksheet = read_worksheets(path, data), settings.worksheet
    if worksheet is None:
        fits = {name: header_fit(rows(), wanted, settings.header) for name, rows in sheets.items()}
        least = 1 if settings.header else len(wanted)
        if len(whole := [name for name, fit in fits.items() if fit[0] >= least]) > 1:
            raise InputError(
                f"{path}: the worksheets {examples(whole)} could each be the sheet; "
                "name one as `worksheet`"
            )
        worksheet = max(fits, key=fits.__getitem__, default="")
    if worksheet not in sheets:
        raise InputError(f"{path}: {unknown('worksheet', worksheet, sheets)}")
    source = str(path) if len(sheets) == 1 else f"{path}, worksheet {worksheet!r}"
    return table_of(source, sheets[worksheet](), wanted, settings.header)
