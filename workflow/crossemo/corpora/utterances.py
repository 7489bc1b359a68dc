"""Turns rows of text into utterances and items, and refuses rows that contradict each other."""

import logging
import os
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crossemo.audio.clips import Span
from crossemo.corpora import cells
from crossemo.corpora.channels import CHANNEL, IN_ID
from crossemo.corpora.emotions import category
from crossemo.corpora.locating import EMBEDDED, ID_PREFIX, locate_files
from crossemo.corpora.table import Table
from crossemo.corpora.timing import read_times
from crossemo.errors import InputError
from crossemo.wording import examples

T = TypeVar("T")
# The column that says which of several sheets a row is from.
SHEET_PATH = "sheet#path"
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Items:
    """The items of a table, sorted by id, and the rows that each is made of."""

    table: Table
    ids: list[str]
    first_rows: list[int]
    # By an item's place, for those with several: the utterances of a session, or its raters.
    all_rows: dict[int, list[int]]
    # For each row. A table without files has empty paths.
    spans: list[Span]

    def each(self, values: Sequence[T], merge: Callable[[list[int]], T] | None = None) -> list[T]:
        """A value per item, from a value per row: by default the first that is not empty."""
        own = [values[row] for row in self.first_rows]
        for place, rows in self.all_rows.items():
            given = (values[row] for row in rows if values[row])
            own[place] = merge(rows) if merge else next(given, own[place])
        return own

    def place(self, item: int) -> str:
        return self.table.places[self.first_rows[item]]


def items_of(table: Table, unit: str | float | None) -> tuple[Items, dict[str, list]]:
    """The items of a table with named fields, and each one's speaker, group, sex and emotion."""
    spans = _spans(table, unit)
    ids = _item_ids(table, spans)
    known = "speaker" in table.fields
    speakers = _ids(table, "speaker", required=True) if known else ids
    groups = _groups(table, speakers, "speaker" if known else "item")
    emotions = table.parsed("emotion", lambda label: category(label) or None)
    first = dict(zip(reversed(ids), range(len(ids) - 1, -1, -1), strict=True))
    several: dict[str, list[int]] = defaultdict(list)
    if len(first) < len(ids):
        for row, item in enumerate(ids):
            if first[item] != row:
                several[item].append(row)
        _refuse_item_in_two_sheets(table, ids)
    _refuse_repeats(table, ids, spans)
    if several:
        for field, values in (("speaker", speakers), ("emotion", emotions)):
            refuse_conflict(table, "item", ids, field, values, "an item has one")
    order = sorted(first)
    all_rows = {n: [first[item], *several[item]] for n, item in enumerate(order) if item in several}
    items = Items(table, order, [first[item] for item in order], all_rows, spans)
    per_row = {"speaker": speakers, "group": groups, "sex": _sexes(table), "emotion": emotions}
    return items, {"item": order} | {name: items.each(own) for name, own in per_row.items()}  # type: ignore


def _spans(table: Table, unit: str | float | None) -> list[Span]:
    paths = locate_files(table) if "file" in table.fields else []
    starts, ends = read_times(table, paths, unit)
    channels = table.parsed(CHANNEL, lambda cell: int(cell) if cell else None)
    spans = list(map(Span, paths or [""] * len(starts), starts, ends, channels))
    for index, cell in enumerate(table.columns.get(EMBEDDED, ())):
        if cell:
            row, _, column = cell.partition(" ")
            spans[index] = spans[index]._replace(column=column, row=int(row))
    return spans


def _item_ids(table: Table, spans: list[Span]) -> list[str]:
    if "file" not in table.fields:
        table.parsed("item", _filled)
    ids = list(table.cells("file"))
    if ID_PREFIX in table.columns:
        ids = list(map(os.path.join, table.columns[ID_PREFIX], ids))
    named = zip(table.parsed("item", _composed), spans, table.cells(IN_ID), strict=True)
    for row, (item, span, has_sides) in enumerate(named):
        if span.start is not None:
            ids[row] += f"@{span.start}-{'' if span.end is None else span.end}"
        if has_sides and span.channel is not None:
            ids[row] += f"#{span.channel}"
        if item:
            ids[row] = item
    return ids


def _filled(cell: str) -> str:
    if not cell:
        raise ValueError("is empty")
    return cell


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


def _ids(table: Table, field: str, required: bool = False) -> list[str]:
    """Two spellings of one speaker would put that voice on both sides of a fold."""
    ids = table.parsed(field, lambda cell: _composed(_filled(cell) if required else cell))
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


def _groups(table: Table, speakers: list[str], member: str) -> list[str]:
    groups = _ids(table, "group")
    if not any(groups):
        return speakers
    refuse_conflict(table, member, speakers, "group", groups, f"no {member} may be in two")
    named = set(groups)
    return [
        group or (f"{member} {speaker}" if speaker in named else speaker)
        for group, speaker in zip(groups, speakers, strict=True)
    ]


def _refuse_item_in_two_sheets(table: Table, ids: list[str]) -> None:
    """It would be on both sides of a split. Raters may have a sheet each."""
    if SHEET_PATH not in table.columns:
        return
    first: dict[Hashable, int] = {}
    sheets, raters = table.columns[SHEET_PATH], _raters(table)
    for row, key in enumerate(zip(ids, raters, strict=True)):
        if sheets[earlier := first.setdefault(key, row)] != sheets[row]:
            raise InputError(
                f"the item {ids[row]!r} is in two sheets: {table.places[earlier]} and "
                f"{table.places[row]}. Keep it in one"
            )


def _raters(table: Table) -> list[str]:
    return table.parsed("rater", cells.plain) if "rater" in table.fields else table.cells("")


def _refuse_repeats(table: Table, ids: list[str], spans: list[Span]) -> None:
    """The same audio in two rows, however its path is spelt, unless they are two raters'."""
    here = os.path.join(os.getcwd(), "")
    paths = dict.fromkeys(span.path for span in spans)
    same = {p: os.path.normpath(p if p[0] == "/" else here + p) for p in paths if p}
    keys = [(same.get(span.path, item), *span[1:]) for item, span in zip(ids, spans, strict=True)]
    if len(set(keys)) == len(keys):
        return
    first: dict[Hashable, int] = {}
    for row, (key, rater) in enumerate(zip(keys, _raters(table), strict=True)):
        other, again = first.setdefault(key, row), first.setdefault((key, rater), row)
        if again != row or ids[other] != ids[row]:
            name = table.cells("file")[row] or ids[row]
            raise InputError(
                f"{table.places[row]}: {'this span of ' if key[1] is not None else ''}{name!r} is "
                f"listed already ({table.places[other if again == row else again]}). Keep one row, "
                "or choose among them with `where`. Several raters need a column each, or a row "
                "each and a column `rater`"
            )


def refuse_conflict(
    table: Table,
    owner: str,
    owners: Iterable[str],
    field: str,
    values: Iterable[str | None],
    rule: str,
) -> None:
    """Refuse two values of `field` for one owner. None agrees with any value."""
    first: dict[str, tuple[int, str]] = {}
    for row, (name, value) in enumerate(zip(owners, values, strict=True)):
        if value is not None and (earlier := first.setdefault(name, (row, value)))[1] != value:
            raise InputError(
                f"{table.places[row]}: {owner} {name!r} has the {field} {value!r} here and "
                f"{earlier[1]!r} before ({table.places[earlier[0]]}); {rule}"
            )
