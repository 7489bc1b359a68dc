"""Asks about a column that looks like a field. Overlooked, it would change the result unseen."""

import re

from crossemo.corpora.cells import plain
from crossemo.corpora.table import Table
from crossemo.corpora.time_headers import AFTER, WORDS, holds_times, some_cells
from crossemo.errors import InputError, meant_by

SIDES = {"0", "1", "2", "a", "b", "l", "r", "left", "right"}

_CHANNEL = re.compile(r"(?:^|_)(?:channel|chan|side)(?:$|_)|^track$")
_COUNT = re.compile(r"channels|channel_count|^n(?:um)?_chan")
_ANY_WORD = re.compile(
    rf"(?:^|_)(?:start|begin|onset|offset|end|stop)(?:$|_)|^time(?:_?(?:stamp|{AFTER}))?$"
)
_CLOCK_OR_RANGE = re.compile(
    r"\d+:\d\d:\d\d[.,]\d+|\W?\d+[.:][\d.:]+ ?(?:-+>?|,) ?\d+[.:][\d.:]+\W?"
)


def refuse_lookalikes(table: Table, absent: list[str], unused: list[str]) -> None:
    unused = [header for header in unused if not _COUNT.search(header)]
    alike = {
        field: meant_by(field, unused)
        for field in ("arousal", "valence", "item", "group", "channel")
    }
    for header in filter(_CHANNEL.search, unused):
        if (
            len(values := set(map(plain, set(table.columns[header]) - {""}))) > 1
            and values <= SIDES
        ):
            alike["channel"].append(header)
    for field in absent:
        if headers := alike.get(field):
            raise InputError(
                f"{table.source}: is the column {headers[0]!r} the {field}? Say "
                f"`columns: {{{field}: {headers[0]}}}` if so, or `columns: {{{field}: null}}`"
            )


def refuse_overlooked_times(table: Table, unused: list[str]) -> None:
    for header in unused:
        cells = some_cells(table, header)
        spelt = cells and all(map(_CLOCK_OR_RANGE.fullmatch, cells))
        is_length = not set(header.split("_")).isdisjoint(WORDS["duration"].split("|"))
        if (spelt and not is_length) or (_ANY_WORD.search(header) and holds_times(table, header)):
            raise InputError(
                f"{table.source}: does the column {header!r} say where in its file an item is? If "
                "so, name the columns, as in `columns: {start: NAME, end: NAME}`. If each item is "
                "a whole file, say `columns: {start: null}`"
            )
