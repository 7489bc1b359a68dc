"""Lays a CSV table out for a reader, with intervals beside values and notes as footnotes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from crossemo.report import vocabulary
from crossemo.report.reading import Rows, Text, any_synthetic, by, measure_of, score_title, where
from crossemo.scoring.systems import MEAN, POOLED, VOTE
from crossemo.tables.table import View

# A key that is the same in every row moves into the caption, if it is one of these.
CONTEXT = {"features", "percent", "protocol", "test_audio_used", "test_corpora", "training"}
# Likewise a mean in place of a training corpus.
IMPLIED = {("train", MEAN), ("against_train", MEAN)}
SYNTHETIC = "Synthetic data."


@dataclass(frozen=True)
class Entry:
    text: str = ""
    interval: str = ""
    mark: str = ""


@dataclass(frozen=True)
class Layout:
    """`groups` are headings above the headings, each with the number of columns that it spans."""

    title: str
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[Entry]]
    keys: int = 1
    groups: list[tuple[str, int]] = field(default_factory=list)
    notes: list[tuple[str, str]] = field(default_factory=list)
    # The values of the view's `split` columns.
    part: Text = field(default_factory=dict)


def lay_out(view: View, rows: Rows) -> list[Layout]:
    """A layout for each part of the view's rows, or none if it has no rows."""
    parts = _by_columns(where(rows, **view.only), view.split.split())
    layouts = [_lay_out_part(view, part) for part in parts.values()]
    return list(map(_turned, layouts)) if view.turned else layouts


def marks_for(rows: Rows) -> dict[str, str]:
    """A footnote's mark for each different note. One that holds for all rows needs none."""
    notes = list(dict.fromkeys(row.get("note", "") for row in rows))
    if len(notes) == 1:
        return dict.fromkeys(filter(None, notes), "")
    return {note: _mark(place) for place, note in enumerate(filter(None, notes))}


def entry(row: Text, column: str, decimals: int, mark: str = "") -> Entry:
    ends = ", ".join(vocabulary.bounds(row, column, decimals))
    return Entry(vocabulary.value(column, row[column], decimals), ends and f"[{ends}]", mark)


def _lay_out_part(view: View, rows: Rows) -> Layout:
    if "task" in rows[0]:
        decimals = max(view.decimals, measure_of(rows[0]).decimals)
        title, caption = (
            one.format(score=score_title(rows[0])) for one in (view.title, view.caption)
        )
        view = replace(view, title=title, caption=caption, decimals=decimals)
    constant = [key for key in view.keys.split() if len(by(rows, key)) == 1]
    same = [key for key in constant if key in CONTEXT or (key, rows[0][key]) in IMPLIED]
    keys = [key for key in view.keys.split() if key not in same]
    values = [name for name in view.values.split() if any(row.get(name) for row in rows)]
    # A note is about the value that has, or lacks, an interval, and is not shown without it.
    bounded = [name for name in rows[0] if f"{name}_low" in rows[0]]
    noted = next(
        (
            name
            for name in view.values.split()
            if (name in values and name in bounded) or not bounded
        ),
        None,
    )
    across, marks = view.across.split(), marks_for(rows) if noted else {}
    sides = _by_columns(rows, across)
    columns = [
        (side, name) for side in (sorted(sides) if across == ["test"] else sides) for name in values
    ]
    body = []
    lines = _by_columns(rows, keys)
    for names in sorted(lines, key=lambda names: names in [(POOLED,), (VOTE,)]):
        found = {side: one for side, (one, *_) in _by_columns(lines[names], across).items()}
        apart: list[dict[tuple[str, ...], Text]] = [{(): row} for row in lines[names]]
        for line in [found] if across else apart:
            entries = [Entry(vocabulary.label(*named)) for named in zip(keys, names, strict=True)]
            for side, name in columns:
                row = line.get(side)
                mark = marks.get(row.get("note", ""), "") if row and name == noted else ""
                entries.append(entry(row, name, view.decimals, mark) if row else Entry())
            body.append(entries)
    groups, headings = _headings(keys, across, [(side, name) for side, name in columns])
    context = [vocabulary.context(key, rows[0][key]) for key in same]
    return Layout(
        title=view.title,
        caption=" ".join(filter(None, [SYNTHETIC * any_synthetic(rows), view.caption, *context])),
        headings=headings,
        numeric=[False] * len(keys) + [_numeric(rows, name) for _, name in columns],
        rows=body,
        keys=len(keys),
        groups=groups,
        notes=[(mark, note) for note, mark in marks.items()],
        part={name: rows[0][name] for name in view.split.split()},
    )


def _turned(layout: Layout) -> Layout:
    upper, lower, *values = zip(*layout.rows, strict=True)
    names = layout.headings[layout.keys :]
    return replace(
        layout,
        groups=_spans(["", *(one.text for one in upper)]),
        headings=["", *(one.text for one in lower)],
        numeric=[False] + [True] * len(lower),
        rows=[[Entry(name), *row] for name, row in zip(names, values, strict=True)],
        keys=1,
    )


def _spans(texts: Sequence[str]) -> list[tuple[str, int]]:
    return [(text, len(list(span))) for text, span in groupby(texts)] if any(texts) else []


def _headings(
    keys: Sequence[str], across: Sequence[str], columns: Sequence[tuple[tuple[str, ...], str]]
) -> tuple[list[tuple[str, int]], list[str]]:
    """The upper and the lower row of headings. A lone value's name goes without saying."""
    lone = across and len({name for _, name in columns}) == 1
    levels = []
    for side, name in columns:
        named = [
            text.capitalize() if key == "dimension" else text
            for key, text in zip(across, side, strict=True)
        ]
        levels.append(named if lone else [*named, vocabulary.heading(name)])
    upper = [""] * len(keys) + [", ".join(level[:-1]) for level in levels]
    return _spans(upper), [*map(vocabulary.heading, keys), *(level[-1] for level in levels)]


def _numeric(rows: Rows, column: str) -> bool:
    if column in vocabulary.USERS_TEXT - {"khz"}:
        return False
    return all(row[column].lstrip("-")[:1].isdigit() for row in rows if row[column])


def _by_columns(rows: Rows, columns: Sequence[str]) -> dict[tuple[str, ...], list[Text]]:
    parts: dict[tuple[str, ...], list[Text]] = {}
    for row in rows:
        parts.setdefault(tuple(row[column] for column in columns), []).append(row)
    return parts


def _mark(place: int) -> str:
    return chr(ord("a") + place % 26) * (1 + place // 26)
