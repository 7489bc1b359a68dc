"""Reads an audformat database, as `audb` delivers it: a CSV or Parquet file for each table.

The audformat package would import pandas at every start, and load the pickles beside the tables.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from crossemo.corpora.audformat_header import (
    Header,
    Scheme,
    columns_to_read,
    folder_of,
    headers_for,
    read_header,
    wanted_headers,
)
from crossemo.corpora.cells import OPEN_END, header_key, seconds
from crossemo.corpora.folders import stem
from crossemo.corpora.remarks import UNLABELLED, Remark
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_keyed
from crossemo.corpora.table import Table
from crossemo.dimensions import CLASSES, EMOTION
from crossemo.errors import InputError
from crossemo.wording import counted, examples

# File, start and end. The times are empty for a whole file.
Segment = tuple[str, str, str]
# Column -> its value, and the place and table that gave it.
Record = dict[str, tuple[str, str, str]]
# Two tables are the same takes if this much of the smaller is in the other.
TWIN_SHARE = 0.9


def read_database(location: str, settings: CorpusSettings, asked: Sequence[str]) -> Table:
    """A row per labelled file or segment, with all that any table says about it."""
    records = _records(folder_of(location), read_header(location), settings, asked)
    labels = headers_for((EMOTION, *CLASSES), settings)
    labelled = {segment: record for segment, record in records.items() if labels & record.keys()}
    if not labelled:
        raise InputError(
            f"{location}: no table has an emotion, arousal or valence; name the column that "
            "holds the labels, as in `columns: {emotion: NAME}`"
        )
    if not settings.tables:
        _refuse_second_sensor(
            location, labelled, records, labels | headers_for(("speaker",), settings)
        )
    files = {file for file, _, _ in labelled}
    timed = {file for file, start, _ in labelled if start}
    bare = [
        file
        for file, start, end in records.keys() - labelled.keys()
        if file not in files or (start and file in timed)
    ]
    # A segment inherits what is said about its whole file.
    rows = [records.get((file, "", ""), {}) | record for (file, _, _), record in labelled.items()]
    names = sorted({name for row in rows for name in row})
    columns = {name: [row[name][0] if name in row else "" for row in rows] for name in names}
    for position, name in enumerate(("file", "start", "end")):
        columns[name] = [segment[position] for segment in labelled]
    table = Table(location, [row[min(labels & row.keys())][1] for row in rows], columns)
    count = counted(len(bare), "file or segment", "files or segments")
    detail = f"no labels for {count}: {examples(sorted(bare))}"
    return table.with_remarks(Remark(UNLABELLED, len(bare), detail)) if bare else table


def _refuse_second_sensor(
    location: str, labelled: dict[Segment, Record], records: dict[Segment, Record], said: set[str]
) -> None:
    """Two tables may list each take once, as EmoDB's do for a microphone and a throat electrode."""
    first: dict[tuple[str, ...], str] = {}
    sizes: Counter[str] = Counter()
    twins: Counter[tuple[str, str]] = Counter()
    for (file, *times), record in labelled.items():
        table = record[min(said & record.keys(), key=lambda column: "speaker" in column)][2]
        known = records.get((file, "", ""), {}) | record
        take = (stem(file), *times, *(known[column][0] for column in sorted(said & known.keys())))
        sizes[table] += 1
        if (other := first.setdefault(take, table)) != table:
            twins[min(other, table), max(other, table)] += 1
    for pair, count in sorted(twins.items()):
        if count >= TWIN_SHARE * min(sizes[table] for table in pair):
            one, other = sorted(pair, key=len)
            alike = ", ".join(name for name in sizes if f"{other.removesuffix(one)}{name}" in sizes)
            raise InputError(
                f"{location}: the tables {one!r} and {other!r} have {count:,} takes of one "
                "name, speaker and label in different files, as if from two sensors. Name the "
                f"tables that are speech, as in `tables: [{alike if other.endswith(one) else one}]`"
            )


def _records(
    folder: str, header: Header, settings: CorpusSettings, asked: Sequence[str]
) -> dict[Segment, Record]:
    records: dict[Segment, Record] = {}
    wanted = wanted_headers(settings, asked)
    # Columns that nobody asked for must not stop the run where two tables disagree.
    dispensable = {"dominance", "channel"} - settings.columns.keys() - {*map(header_key, asked)}
    disputed = set()
    for name, columns in columns_to_read(header, settings, wanted).items():
        table = _stored(folder, name, "file")
        segments = _segments(table)
        for stored, key, scheme in columns:
            meanings = _meanings(folder, header, scheme)
            for column, cells in _explained(key, table.cells(stored), meanings, settings, wanted):
                for segment, cell, place in zip(segments, cells, table.places, strict=True):
                    record = records.setdefault(segment, {})
                    if not cell or record.setdefault(column, (cell, place, name))[0] == cell:
                        continue
                    if column not in dispensable:
                        raise InputError(
                            f"{place}: the {column} is {cell!r} here and {record[column][0]!r} "
                            f"before ({record[column][1]}); choose with `tables` or `columns`"
                        )
                    disputed.add(column)
    for record in records.values():
        for column in disputed:
            record.pop(column, None)
    return records


def _segments(table: Table) -> list[Segment]:
    starts, ends = (table.parsed(time, _time) for time in ("start", "end"))
    return [
        (file, start or "0", end or OPEN_END) if end or float(start or 0) else (file, "", "")
        for file, start, end in zip(table.cells("file"), starts, ends, strict=True)
    ]


def _time(cell: str) -> str:
    return "" if cell in ("", OPEN_END) else f"{seconds(cell):.6f}"


def _explained(
    key: str,
    cells: list[str],
    meanings: dict[str, dict[str, str]],
    settings: CorpusSettings,
    wanted: set[str],
) -> Iterator[tuple[str, list[str]]]:
    """A column with numbered categories named, and the columns that its speakers' traits make."""
    if key in headers_for(("emotion",), settings):
        cells = [meanings.get(c, {}).get("", c) if c.isdigit() else c for c in cells]
    if key in headers_for(("speaker",), settings):
        traits = {trait for traits in meanings.values() for trait in traits}
        for trait in sorted(traits & wanted):
            yield trait, [meanings.get(cell, {}).get(trait, "") for cell in cells]
    yield key, cells


def _meanings(folder: str, header: Header, scheme: Scheme) -> dict[str, dict[str, str]]:
    """What a scheme says about each label. A plain description goes under the empty name."""
    if isinstance(scheme.labels, dict):
        return {
            str(label): {header_key(str(k)): str(v) for k, v in about.items() if v is not None}
            if isinstance(about, dict)
            else {"": str(about)}
            for label, about in scheme.labels.items()
        }
    if not isinstance(scheme.labels, str) or scheme.labels not in header.misc_tables:
        return {}
    level = header_key(next(iter(header.misc_tables[scheme.labels].levels), ""))
    table = _stored(folder, scheme.labels, level)
    return {
        label: {trait: cells[row] for trait, cells in table.columns.items() if trait != level}
        for row, label in enumerate(table.cells(level))
    }


def _stored(folder: str, name: str, index: str) -> Table:
    path = Path(folder, f"db.{name}.parquet")
    if not path.exists():
        return read_keyed(path.with_suffix(".csv"), index)
    from crossemo.corpora.foreign_parquet import read_parquet

    return read_parquet(path)
