"""Turns rows of text into utterances, and refuses rows that contradict each other."""

import logging
import os
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from math import inf
from typing import NamedTuple

from crossemo.corpora import cells
from crossemo.corpora.emotions import category
from crossemo.corpora.table import Table
from crossemo.errors import InputError
from crossemo.wording import examples

_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
log = logging.getLogger(__name__)


class Utterance(NamedTuple):
    """A file or a span of one. Ratings are each rater's, on the corpus's own scale."""

    item: str
    path: str
    start: float | None
    end: float | None
    speaker: str
    group: str
    sex: str | None
    emotion: str | None
    arousal: tuple[float, ...]
    valence: tuple[float, ...]
    # The file and row, as a message names them.
    place: str


def utterances_of(table: Table, folder: str) -> list[Utterance]:
    """One utterance per row of a table with named fields. Relative files lie below `folder`."""
    files = table.parsed("file", _filled)
    table.parsed("speaker", _filled)
    speakers = _ids(table, "speaker")
    prefix = os.path.join(folder, "")
    paths = table.parsed("file", lambda file: _path(prefix, file))
    starts, ends = _spans(table)
    _refuse_repeats(table, paths, starts, ends)
    named = table.parsed("item", _composed)
    items = [
        item or (file if start is None else f"{file}@{start}-{'' if end is None else end}")
        for item, file, start, end in zip(named, files, starts, ends, strict=True)
    ]
    sexes = _sexes(table)
    emotions = table.parsed("emotion", lambda label: category(label) or None)
    if len(set(items)) < len(items):
        for field, values in (("speaker", speakers), ("emotion", emotions)):
            _refuse_conflict(table, "item", items, field, values, "an item has one")
    columns = (items, paths, starts, ends, speakers, _groups(table, speakers), sexes, emotions)
    ratings = (_ratings(table, "arousal"), _ratings(table, "valence"))
    return list(map(Utterance, *columns, *ratings, table.places))


def _filled(cell: str) -> str:
    if not cell:
        raise ValueError("is empty")
    return cell


def _path(prefix: str, file: str) -> str:
    file = file.replace("\\", "/")
    path = file if file.startswith("/") else prefix + file
    if path.isascii() or os.path.exists(path):
        return path
    # macOS stores an accent apart from its letter, and a sheet seldom does.
    forms = (unicodedata.normalize(form, file) for form in ("NFC", "NFD"))
    return next(filter(os.path.exists, (os.path.join(prefix, form) for form in forms)), path)


def _sexes(table: Table) -> list[str | None]:
    if unread := sorted(cell for cell in set(table.cells("sex")) if cell and not cells.sex(cell)):
        log.warning(
            f"{table.source}: sex {examples(unread)} counts as not given; `codes` can say that it "
            "means female or male"
        )
    return table.parsed("sex", cells.sex)


def _composed(cell: str) -> str:
    """An accent is the same whether it is stored with its letter or after it."""
    return unicodedata.normalize("NFC", cell)


def _ids(table: Table, field: str) -> list[str]:
    """Two spellings of one speaker would put that voice on both sides of a fold."""
    ids = table.parsed(field, _composed)
    first: dict[str, str] = {}
    for name in dict.fromkeys(ids):
        if (other := first.setdefault(cells.plain(name), name)) != name:
            raise table.fault(
                field,
                table.columns[field][ids.index(name)],
                f"may be the same as {other!r} ({table.places[ids.index(other)]}). "
                "Spell them alike if so, or give one another name",
            )
    return ids


def _groups(table: Table, speakers: list[str]) -> list[str]:
    groups = _ids(table, "group")
    if not any(groups):
        return speakers
    _refuse_conflict(table, "speaker", speakers, "group", groups, "no speaker may be in two")
    named = set(groups)
    return [
        group or (f"speaker {speaker}" if speaker in named else speaker)
        for group, speaker in zip(groups, speakers, strict=True)
    ]


def _spans(table: Table) -> tuple[list[float | None], list[float | None]]:
    _refuse_doubtful_thousands(table)
    starts = table.parsed("start", cells.seconds)
    ends = table.parsed("end", lambda cell: inf if cell == cells.OPEN_END else cells.seconds(cell))
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if (start is None) != (end is None):
            raise InputError(
                f"{table.places[row]}: {'start' if start is None else 'end'} is empty; "
                "a span needs both times, and a whole file neither"
            )
        if start is not None and end is not None and end <= start:
            raise InputError(f"{table.places[row]}: end ({end} s) is not after start ({start} s)")
    return starts, [None if end == inf else end for end in ends]


def _refuse_doubtful_thousands(table: Table) -> None:
    """1,234 s is twenty minutes or one second. The other times must show which."""
    times = {cell: column for column in ("end", "start") for cell in table.cells(column)}
    doubtful = {cell: match[1] for cell in times if (match := _MAY_BE_THOUSANDS.fullmatch(cell))}
    if not doubtful:
        return
    sure = {max(",.", key=cell.rfind) for cell in times.keys() - doubtful if {*",."} & {*cell}}
    usual = {",", "."} if table.decimal_comma and len(set(doubtful.values())) == 1 else {"."}
    for cell, mark in doubtful.items():
        if mark not in (sure or usual):
            cause = (
                f"may mean {cell.replace(mark, '')} seconds or a thousandth of that; write all "
                "times with a decimal point, and no mark between thousands"
            )
            raise table.fault(times[cell], cell, cause)


def _ratings(table: Table, dimension: str) -> list[tuple[float, ...]]:
    names = [name for name in table.columns if name.partition("#")[0] == dimension]
    if len(names) <= 1:
        return table.parsed(dimension, lambda cell: (cells.number(cell) or 0.0,) if cell else ())
    raters = [table.parsed(name, cells.number) for name in names]
    return [tuple(value for value in row if value is not None) for row in zip(*raters, strict=True)]


def _refuse_repeats(
    table: Table, paths: list[str], starts: list[float | None], ends: list[float | None]
) -> None:
    here = os.path.join(os.getcwd(), "")
    same = {p: os.path.normpath(p if p[0] == "/" else here + p) for p in dict.fromkeys(paths)}
    keys = list(zip(map(same.__getitem__, paths), starts, ends, strict=True))
    if len(set(keys)) == len(keys):
        return
    first: dict[Hashable, int] = {}
    for row, key in enumerate(keys):
        if first.setdefault(key, row) != row:
            raise InputError(
                f"{table.places[row]}: {'this span of ' if key[1] is not None else ''}"
                f"{table.columns['file'][row]!r} is listed already ({table.places[first[key]]}). "
                "Keep one row; several raters go in a column each"
            )


def _refuse_conflict(
    table: Table,
    owner: str,
    owners: Iterable[str],
    field: str,
    values: Sequence[str | None],
    rule: str,
) -> None:
    """Refuse two values of `field` for one owner. None agrees with any value."""
    first: dict[str, int] = {}
    for row, (name, value) in enumerate(zip(owners, values, strict=True)):
        if value is not None and values[earlier := first.setdefault(name, row)] != value:
            raise InputError(
                f"{table.places[row]}: {owner} {name!r} has the {field} {value!r} here and "
                f"{values[earlier]!r} before ({table.places[earlier]}); {rule}"
            )
