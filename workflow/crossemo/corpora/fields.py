"""Which column holds what: the fields of a corpus and the headers that stand for them."""

from collections.abc import Collection
from dataclasses import replace
from difflib import get_close_matches

from crossemo.corpora.cells import header_key, plain
from crossemo.corpora.table import Table
from crossemo.errors import InputError, unknown

_IN_SECONDS = ("time", "_time", "_s", "_sec", "_seconds", "_time_s")
OTHER_HEADERS = {
    "file": ("filename", "file_name", "filepath", "file_path", "path", "audio", "wav"),
    "speaker": ("speaker_id", "speakerid"),
    "emotion": (),
    "arousal": ("activation",),
    "valence": (),
    "start": ("begin", *(f"start{ending}" for ending in _IN_SECONDS)),
    "end": ("stop", *(f"end{ending}" for ending in _IN_SECONDS)),
    "item": (),
    "group": ("dyad", "group_id", "dyad_id"),
    "sex": ("gender",),
}
FIELDS = tuple(OTHER_HEADERS)
REQUIRED = ("file", "speaker")
LABELS = ("emotion", "arousal", "valence")
TYPO_SIMILARITY = 0.8

# Field -> its headers: several for the raters of a rating, none for a column to be ignored.
Columns = dict[str, list[str]]
# Column -> cell -> what it stands for.
Codes = dict[str, dict[str, str]]


def headers_of(field: str, columns: Columns) -> list[str]:
    """The headers under which a field is looked for, the best first."""
    if field in columns:
        return [header_key(header) for header in columns[field]]
    return [field, *OTHER_HEADERS[field]]


def name_fields(table: Table, columns: Columns) -> Table:
    """Put each field under its own name. Further raters follow as `arousal#2` and so on."""
    found = {field: _find(table, field, columns) for field in FIELDS}
    used = {header for headers in found.values() for header in headers}
    if repeated := sorted(used & table.repeated_headers):
        raise InputError(f"{table.source}: two columns are headed {repeated[0]!r}; rename one")
    absent = [field for field in FIELDS if not found[field] and field not in columns]
    _refuse_lookalikes(table, absent, [header for header in table.columns if header not in used])
    for field in REQUIRED:
        if not found[field]:
            raise InputError(missing_column(table.source, field, table.columns))
    if not any(found[field] for field in LABELS):
        wanted = missing_column(table.source, "emotion", table.columns)
        raise InputError(f"{wanted}. Ratings in `arousal` or `valence` will do as well")
    if bool(found["start"]) != bool(found["end"]):
        lacking = "end" if found["start"] else "start"
        raise InputError(missing_column(table.source, lacking, table.columns))
    named = {name: cells for name, cells in table.columns.items() if name not in FIELDS}
    for field, headers in found.items():
        for rater, header in enumerate(headers, 1):
            named[field if rater == 1 else f"{field}#{rater}"] = table.columns[header]
    return replace(table, columns=named)


def missing_column(place: str, field: str, headers: Collection[str]) -> str:
    nearest = get_close_matches(field, headers, n=1, cutoff=0)
    seen = ", ".join(repr(header[:40]) for header in list(headers)[:20]) or "none"
    return (
        f"{place}: no column {field!r} (the columns are {seen}). If it has another name, "
        f"say so, as in `columns: {{{field}: {nearest[0][:40] if nearest else 'NAME'}}}`"
    )


def decoded(table: Table, codes: Codes) -> Table:
    """Replace the cells that `codes` lists by what they stand for."""
    columns = {}
    for column, meanings in codes.items():
        cells = table.columns[column]
        meaning = {cell: meanings.get(plain(cell), cell) for cell in set(cells)}
        columns[column] = [meaning[cell] for cell in cells]
    return table.with_columns(columns)


def column_named(table: Table, name: str, setting: str) -> str:
    """The column that a setting means."""
    key = header_key(name)
    for field, headers in OTHER_HEADERS.items():
        if key in headers and field in table.columns and key not in table.columns:
            return field
    if key not in table.columns:
        raise InputError(
            f"{table.source}: `{setting}` has an {unknown('column', name, table.columns)}"
        )
    return key


def _find(table: Table, field: str, columns: Columns) -> list[str]:
    headers = headers_of(field, columns)
    if field in columns:
        for header in headers:
            if header not in table.columns:
                fault = unknown("column", header, table.columns)
                raise InputError(f"{table.source}: `columns` has an {fault}")
        return headers
    # A column that the config gives another meaning is not also, say, the group.
    taken = {header for other in columns for header in headers_of(other, columns)}
    present = [h for h in headers if h in table.columns and (field in REQUIRED or h not in taken)]
    if len(present) > 1 and present[0] != field:
        raise InputError(
            f"{table.source}: both {present[0]!r} and {present[1]!r} could be the {field}; "
            f"choose, as in `columns: {{{field}: {present[0]}}}`"
        )
    return present[:1]


def _refuse_lookalikes(table: Table, absent: list[str], unused: list[str]) -> None:
    """An optional column that is overlooked changes the result without a sign."""
    alike = {
        field: get_close_matches(field, unused, n=1, cutoff=TYPO_SIMILARITY)
        for field in ("arousal", "valence", "item", "group")
    }
    starts, ends = ([h for h in unused if word in h.split("_")] for word in ("start", "end"))
    if starts and ends:
        alike["start"] = starts
    for field in absent:
        if headers := alike.get(field):
            raise InputError(
                f"{table.source}: is the column {headers[0]!r} the {field}? Say "
                f"`columns: {{{field}: {headers[0]}}}` if so, or `columns: {{{field}: null}}`"
            )
