"""Which column holds what: the fields of a corpus and the headers that stand for them."""

import re
from collections.abc import Collection
from dataclasses import replace

from crossemo.corpora.cells import header_key, plain
from crossemo.corpora.overlooked import refuse_lookalikes, refuse_overlooked_times
from crossemo.corpora.table import Table
from crossemo.corpora.time_headers import find_times, unit_of
from crossemo.dimensions import RATINGS
from crossemo.errors import InputError, nearest, unknown
from crossemo.wording import some_of

_IN_SECONDS = ("time", "_time", "_s", "_sec", "_seconds", "_time_s")
# A sheet that has two of these for one field must say which is meant.
OTHER_HEADERS = {
    "file": ("filename", "file_name", "filepath", "file_path", "path", "audio", "wav"),
    "speaker": ("speaker_id", "speakerid"),
    "emotion": (),
    "arousal": ("activation",),
    "valence": (),
    "dominance": (),
    "start": ("begin", *(f"start{ending}" for ending in _IN_SECONDS)),
    "end": ("stop", *(f"end{ending}" for ending in _IN_SECONDS)),
    "duration": (),
    "channel": (),
    "item": (),
    "group": ("dyad", "group_id", "dyad_id"),
    "sex": ("gender",),
    "rater": (),
}
# The first of these is taken where a field is not found otherwise, and for `emotion` where no
# label is.
LAST_RESORT = {
    "file": ("audio_filepath", "audio_path", "audio_file", "wav_path", "wav_file"),
    "speaker": ("spk", "spk_id", "spkid", "actor", "actor_id"),
    "emotion": ("emo", "emotion_label", "label", "category"),
    "channel": ("audio_channel", "channel_id", "channel_index", "chan", "ch"),
    "rater": tuple(
        who + ending
        for who in ("rater", "annotator", "listener", "evaluator", "labeler", "judge", "worker")
        for ending in ("", "_id", "id")
    ),
}
FIELDS = tuple(OTHER_HEADERS)
LABELS = ("emotion", *RATINGS)
TIMES = ("start", "end", "duration")
# A column of such a name may mean something else, and can then still narrow the corpus.
ASIDE = ("duration", "channel", "rater")

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")

# Field -> its headers: several for the raters of a rating, none for a column to be ignored.
# A header with {others} in it is a template.
Columns = dict[str, list[str]]
# Column -> cell -> what it stands for.
Codes = dict[str, dict[str, str]]


def headers_of(field: str, columns: Columns) -> list[str]:
    """The headers under which a field is looked for, the best first."""
    if field in columns:
        names = (name for one in columns[field] for name in _PLACEHOLDER.findall(one) or [one])
        return list(map(header_key, names))
    return [field, *OTHER_HEADERS[field]]


def wanted_in_header(columns: Columns, votes: Collection[str] = ()) -> list[set[str]]:
    """What tells a sheet's header from a title above it: a column out of each of these sets."""
    return [
        {h for f in fields for h in (*headers_of(f, columns), *LAST_RESORT.get(f, ()))} | {*more}
        for fields, more in [(("file", "item"), ()), (("speaker",), ()), (LABELS, votes)]
        if fields != ("speaker",) or columns.get("speaker") != []
    ]


def files_of(table: Table, columns: Columns) -> list[str]:
    """Each row's file, before the other fields are looked for."""
    if not (headers := _find(table, "file", columns)):
        raise InputError(_missing_file(table, table.headers))
    return _filled_in(table, headers[0])


def name_fields(table: Table, columns: Columns, voted: bool = False) -> Table:
    """Put each field under its own name. Further raters follow as `arousal#2` and so on."""
    if not _find(table, "file", columns) and not _find(table, "item", columns):
        raise InputError(_missing_file(table, table.headers))
    found = {field: _find(table, field, columns) for field in FIELDS if field != "emotion"}
    rated = voted or any(found[field] for field in ("arousal", "valence"))
    found["emotion"] = _find(table, "emotion", columns, last_resort=not rated)
    for field in ("dominance", *ASIDE):
        if field not in columns and table.repeated_headers.intersection(found[field]):
            found[field] = []
    if repeated := sorted(_used(found) & table.repeated_headers):
        raise InputError(f"{table.source}: two columns are headed {repeated[0]!r}; rename one")
    found |= _times(table, columns, found)
    unused = [header for header in table.headers if header not in _used(found)]
    refuse_lookalikes(table, [f for f in FIELDS if not found[f] and f not in columns], unused)
    _refuse_lacking(table, columns, found, unused, voted)
    if not found["start"] and not columns.keys() & TIMES and found["file"]:
        refuse_overlooked_times(table, unused)
    named = {name: cells for name, cells in table.columns.items() if name not in FIELDS}
    named |= {name: table.columns[name] for name in ASIDE if name in table.columns}
    for field, headers in found.items():
        for rater, header in enumerate(headers, 1):
            named[field if rater == 1 else f"{field}#{rater}"] = _filled_in(table, header)
            if field in TIMES and (unit := unit_of(header)):
                named[f"{field}#unit"] = [unit] * len(table.places)
    fields = {field: headers[0] for field, headers in found.items() if headers}
    return replace(table, columns=named, fields=fields)


def missing_column(table: Table, field: str, candidates: Collection[str]) -> str:
    holding = [header for header in candidates if field in header.split("_")]
    guess = nearest(field, candidates) or next(iter(holding), "NAME")
    seen = some_of([header[:40] for header in table.headers], 20, quoted=True) or "none"
    return (
        f"{table.header_place or table.source}: no column {field!r} (the columns are {seen}). "
        f"If it has another name, say so, as in `columns: {{{field}: {guess[:40]}}}`"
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
            f"{table.source}: `{setting}` has an {unknown('column', name, table.headers)}"
        )
    return key


def _missing_file(table: Table, candidates: Collection[str]) -> str:
    if any(
        header.partition("_")[0] in ("time", "timestamp", "frametime") for header in table.headers
    ):
        return (
            f"{table.source} has times and no files, so it seems to be a trace of continuous "
            "ratings. Average the trace over each turn, and give a sheet with a row per turn: "
            "file, start, end, speaker, and arousal or valence"
        )
    return (
        f"{missing_column(table, 'file', candidates)}, or build it from columns, as in "
        "`columns: {file: 'dia{Dialogue}_utt{Turn}.wav'}`. If the sheet has no header, name its "
        "columns, as in `header: [file, speaker, emotion]`"
    )


def _used(found: Columns) -> set[str]:
    return {header for field in found for header in headers_of(field, found)}


def _find(table: Table, field: str, columns: Columns, last_resort: bool = True) -> list[str]:
    headers = headers_of(field, columns)
    if field in columns:
        for header in headers:
            if header not in table.columns:
                fault = unknown("column", header, table.headers)
                raise InputError(f"{table.source}: `columns` has an {fault}")
        return [one if _PLACEHOLDER.search(one) else header_key(one) for one in columns[field]]
    # A column that the config gives another meaning is not also, say, the group.
    taken = {header_key(one) for own in columns.values() for one in own if "{" not in one}
    free = {h for h in table.columns if field in ("file", "speaker") or h not in taken}
    present = [header for header in headers if header in free]
    if len(present) > 1 and present[0] != field:
        raise InputError(
            f"{table.source}: both {present[0]!r} and {present[1]!r} could be the {field}; "
            f"choose, as in `columns: {{{field}: {present[0]}}}`"
        )
    others = [header for header in LAST_RESORT.get(field, ()) if header in free and last_resort]
    return (present or others)[:1]


def _filled_in(table: Table, header: str) -> list[str]:
    """A column, or a template filled in from others. It is empty where one of them is."""
    parts = _PLACEHOLDER.split(header)
    if len(parts) == 1:
        return table.columns[header]
    form = "{}".join(text.replace("{", "{{").replace("}", "}}") for text in parts[::2])
    rows = zip(*(table.columns[header_key(name)] for name in parts[1::2]), strict=True)
    return [form.format(*row) if all(row) else "" for row in rows]


def _times(table: Table, columns: Columns, found: Columns) -> Columns:
    times = {}
    if columns.get("start") != []:
        named = {field: found[field][0] for field in TIMES if found[field]}
        unused = [header for header in table.headers if header not in _used(found)]
        times = find_times(table, named, unused)
    return {f: [times[f]] if f in times and columns.get(f) != [] else [] for f in TIMES}


def _refuse_lacking(
    table: Table, columns: Columns, found: Columns, unused: list[str], voted: bool
) -> None:
    def lacking(field: str, advice: str) -> InputError:
        return InputError(f"{missing_column(table, field, unused)}. {advice}")

    if not found["speaker"] and "speaker" not in columns:
        raise lacking(
            "speaker",
            "If the file names hold it, give a `pattern` such as '{speaker}_*'. If nobody knows "
            "who speaks, say `columns: {speaker: null}`",
        )
    if not voted and not any(found[field] for field in LABELS):
        raise lacking("emotion", "Ratings in `arousal` or `valence`, or `votes`, will do as well")
    if bool(found["start"]) != bool(found["end"] or found["duration"]):
        raise lacking(
            "end" if found["start"] else "start",
            "If each item is a whole file, say `columns: {start: null}`",
        )
