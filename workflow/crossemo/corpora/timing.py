"""Reads each row's start and end as seconds, from whatever unit they are in."""

from math import inf

from crossemo.audio.clips import SAMPLE_RATE
from crossemo.corpora import cells
from crossemo.corpora.fields import TIMES
from crossemo.corpora.probing import probe
from crossemo.corpora.table import Table
from crossemo.corpora.thousands import refuse_doubtful_thousands
from crossemo.errors import InputError

SECONDS_IN = {"": 1.0, "seconds": 1.0, "ms": 0.001}
# Whole numbers from here on are checked against their file, and refused this many times past it.
DOUBTFUL_SECONDS, FAR_PAST_THE_END = 100, 10
ASK_FOR_UNIT = "Set `time_unit` to ms, samples, or the seconds in one unit, such as 0.01"

Times = list[float | None]


def read_times(table: Table, paths: list[str], unit: str | float | None) -> tuple[Times, Times]:
    """Starts and ends. Both are None for a whole file, and an end is None if it is the file's."""
    if "start" not in table.fields:
        return [None] * len(table.places), [None] * len(table.places)
    refuse_doubtful_thousands(table, [name for name in TIMES if name in table.fields], " seconds")
    starts, ends = (_seconds(table, column, paths, unit) for column in ("start", "end"))
    if "duration" in table.fields:
        lengths = _seconds(table, "duration", paths, unit)
        ends = [
            round((start or 0) + length, 6) if end is None and length is not None else end
            for start, end, length in zip(starts, ends, lengths, strict=True)
        ]
    for row, (start, end) in enumerate(zip(starts, ends, strict=True)):
        if (start is None) != (end is None):
            raise InputError(
                f"{table.places[row]}: {'start' if start is None else 'end'} is empty; "
                "a span needs both times, and a whole file neither. If an empty start means 0, say "
                "`codes: {start: {'': 0}}`"
            )
        if start is not None and end is not None and end <= start:
            raise InputError(f"{table.places[row]}: end ({end} s) is not after start ({start} s)")
    ends = [None if end == inf else end for end in ends]
    if unit is None and paths:
        _refuse_other_unit(table, paths, ends)
    return starts, ends


def _seconds(table: Table, column: str, paths: list[str], unit: str | float | None) -> Times:
    names: list[str | float] = (
        [unit] * len(table.places) if unit else [*table.cells(f"{column}#unit")]
    )
    units = {name: SECONDS_IN.get(name) if isinstance(name, str) else name for name in set(names)}
    for name in units.keys() - {"samples"}:
        if units[name] is None:
            raise InputError(f"{table.source}: the {column} is in {name}. {ASK_FOR_UNIT}")
    rates = {path: _rate(path) for path in set(paths)} if "samples" in units else {}
    seconds_in = [
        units[name] or 1 / (rates[paths[row]] if paths else SAMPLE_RATE)
        for row, name in enumerate(names)
    ]

    def parse(cell: str, seconds_in_one: float) -> float | None:
        is_open = column == "end" and cell == cells.OPEN_END
        return inf if is_open else cells.seconds(cell, seconds_in_one)

    return table.parsed_by(column, seconds_in, parse)


def _rate(path: str) -> int:
    """Any rate will do for a file that does not open, since its items are unusable."""
    return probed.rate if (probed := probe(path)) else SAMPLE_RATE


def _refuse_other_unit(table: Table, paths: list[str], ends: Times) -> None:
    """Samples and milliseconds are whole numbers, and as seconds lie far past their file's end."""
    latest = max(filter(None, ends), default=0)
    if latest < DOUBTFUL_SECONDS or not all(end.is_integer() for end in ends if end):
        return
    row = ends.index(latest)
    probed = None if ":" in table.cells("end")[row] else probe(paths[row])
    if probed and probed.seconds and latest > FAR_PAST_THE_END * probed.seconds:
        raise InputError(
            f"{table.places[row]}: the span ends at {latest:.0f}, but its file lasts "
            f"{probed.seconds:.1f} s, so the times are not seconds in this file. {ASK_FOR_UNIT}. "
            "If the files are cut already, say `columns: {start: null}`"
        )
