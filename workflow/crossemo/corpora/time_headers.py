"""Finds the columns that hold a span's times, under the headers that other tools give them."""

import re
from itertools import islice

from crossemo.corpora.cells import looks_like_time
from crossemo.corpora.table import Table

UNIT_NAMES = {
    **dict.fromkeys(("seconds", "second", "secs", "sec", "s"), "seconds"),
    **dict.fromkeys(("ms", "msec", "millis", "milliseconds"), "ms"),
    **dict.fromkeys(("samples", "sample"), "samples"),
}
# How long one of these is, only `time_unit` can say.
OTHER_UNITS = ("frame", "frames", "tick", "ticks", "min", "mins", "minutes", "us", "ns")
WORDS = {
    "start": "start|begin|beg|onset|from|tmin|xmin|t0",
    "end": "end|stop|finish|to|tmax|xmax|t1",
    "duration": "duration|dur|length|len",
    # Where a span starts, or beside an onset where it ends.
    "offset": "offset",
}
CELLS_LOOKED_AT = 20

_BEFORE = "seg|segment|utt|utterance|turn|clip|span|chunk|speech|audio|wav|time|t"
AFTER = "|".join(["time|timestamp|at|in|hh|mm|ss", *UNIT_NAMES, *OTHER_UNITS])
_HEADERS = {
    role: re.compile(rf"(?:(?:{_BEFORE})_?)?(?:{words})(?:_?(?:{AFTER})){{0,5}}")
    for role, words in WORDS.items()
}


def find_times(table: Table, found: dict[str, str], unused: list[str]) -> dict[str, str]:
    """Complete `found`, which has a header for each of start, end and duration that is named."""
    found = dict(found)

    def first(role: str) -> str | None:
        headers = (header for header in unused if header not in found.values())
        return next(
            (h for h in headers if _HEADERS[role].fullmatch(h) and holds_times(table, h)), None
        )

    for field, role in ("start", "start"), ("start", "offset"), ("end", "end"):
        if field not in found and (header := first(role)):
            found[field] = header
    onset = "onset" in found.get("start", "")
    if onset and "end" not in found and (header := first("offset")):
        found["end"] = header
    if "start" in found and not found.keys() & {"end", "duration"}:
        found |= {"duration": header} if (header := first("duration")) else {}
    # By itself a duration is a fact about the file, and beside an end it says nothing new.
    if "start" not in found or "end" in found:
        found.pop("duration", None)
    return found


def unit_of(header: str) -> str:
    """The unit that a header names, if any. ELAN's `ss.msec` is seconds with decimals."""
    words = [word for word in re.findall(r"[a-z]+", header) if word != "time"]
    words += re.findall(r"(?:start|begin|end|stop|time)(ms|samples?|frames?)$", header)
    if "ss" in words:
        return "seconds"
    units = (UNIT_NAMES.get(word, word) for word in words if word in (*UNIT_NAMES, *OTHER_UNITS))
    return next(units, "")


def some_cells(table: Table, header: str) -> list[str]:
    return list(islice(filter(None, table.columns[header]), CELLS_LOOKED_AT))


def holds_times(table: Table, header: str) -> bool:
    """Whether any cell holds a time. `from` may as well be a speaker, and `start` a date."""
    return any(map(looks_like_time, some_cells(table, header)))
