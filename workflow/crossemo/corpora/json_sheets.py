"""Reads JSON and JSON Lines: a list of records, records by key, or columns by name."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from crossemo.corpora.cells import PADDING, header_key
from crossemo.corpora.grids import Wanted
from crossemo.corpora.table import Table, check_size
from crossemo.errors import InputError

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")
JSON_START = re.compile(r'\ufeff?\s*(?:\[\s*)?\{\s*["}]')
# The column that holds a record's key, where the file is one object of records.
KEY = "key"

_SPACE = re.compile(r"[\s\ufeff]*")

# A record, and its place in the file.
Records = Iterator[tuple[str, Any]]


def read_json(path: Path, text: str, wanted: Wanted) -> Table:
    places: list[str] = []
    columns: dict[str, list[str]] = defaultdict(list)
    repeated, key_of = set(), cache(header_key)
    try:
        for row, (place, record) in enumerate(_records(_documents(path, text), wanted)):
            if not isinstance(record, dict):
                raise InputError(f"{path}, {place}: expected a record of names and values")
            for name, cell in _cells(record):
                own = columns[key_of(name)]
                if len(own) > row:
                    repeated.add(key_of(name))
                    continue
                if len(own) < row:
                    own += [""] * (row - len(own))
                own.append(cell)
            places.append(f"{path}, {place}")
            check_size(str(path), len(places), len(columns))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a sheet") from None
    filled = {key: own + [""] * (len(places) - len(own)) for key, own in columns.items()}
    return Table(str(path), places, filled, frozenset(repeated))


def _documents(path: Path, text: str) -> Records:
    """The file's one value, or a value per line. Numbers stay as they are spelt."""
    decoder = json.JSONDecoder(
        object_pairs_hook=_once, parse_float=str, parse_int=str, parse_constant=lambda _: None
    )
    position, line, counted = 0, 1, 0
    while (position := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"{path}, line {error.lineno}: not valid JSON: {error.msg}") from None
        except KeyError as error:
            raise InputError(
                f"{path}: the key {error} is given twice, so one would be lost"
            ) from None
        yield f"line {line}", value


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise KeyError(Counter(name for name, _ in pairs).most_common(1)[0][0])
    return record


def _records(documents: Records, wanted: Wanted) -> Records:
    (place, whole), *second = [*islice(documents, 2)] or [("", [])]
    values = list(whole.values()) if isinstance(whole, dict) else []
    names_a_file = bool(values) and not wanted[0].isdisjoint(map(header_key, whole))
    plain_values = not all(isinstance(value, list | dict) for value in values)
    lists = [v for v in values if v and isinstance(v, list) and isinstance(v[0], dict)]
    if second or (plain_values and (names_a_file or len(lists) != 1)):
        yield from chain([(place, whole)], second, documents)
        return
    if names_a_file:
        whole = _transposed(dict(whole))
    elif plain_values:
        # The records, beside facts about the file.
        whole = lists[0]
    if not isinstance(whole, dict):
        records = whole if isinstance(whole, list) else [whole]
        yield from ((f"record {number}", record) for number, record in enumerate(records, 1))
        return
    for key, value in whole.items():
        # A list of records under a name, such as "train", or one record under its id.
        for number, record in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"record {number} of {key!r}" if isinstance(value, list) else f"key {key!r}"
            yield place, {KEY: key} | record if isinstance(record, dict) else record


def _transposed(columns: dict[str, Any]) -> list[dict[str, Any]]:
    """Records from columns, each of which is a list or, as pandas writes it, an object."""
    rows: dict[Any, dict[str, Any]] = {}
    for name, cells in columns.items():
        for row, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
            rows.setdefault(row, {})[name] = cell
    return list(rows.values())


def _cells(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    """An object within a record gives a column for each of its names."""
    for name, value in record.items():
        if isinstance(value, str):
            yield prefix + name, value.strip(PADDING)
        elif isinstance(value, dict):
            yield from _cells(value, f"{prefix}{name}_")
        else:
            yield prefix + name, "" if value is None else json.dumps(value)
