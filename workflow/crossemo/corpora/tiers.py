"""Reads what annotation tools save: tiers of labelled intervals over one recording."""

import os
import re
from bisect import bisect
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

from crossemo.corpora.cells import PADDING, header_key
from crossemo.corpora.fields import FIELDS, LABELS, LAST_RESORT, headers_of
from crossemo.corpora.folders import MEDIA_ENDINGS
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.table import Table, check_size
from crossemo.errors import InputError


class Tier(NamedTuple):
    name: str
    # Start and end in seconds, and the text.
    intervals: list[tuple[float, float, str]]
    participant: str = ""


class Annotation(NamedTuple):
    tiers: list[Tier]
    # Where the file says that its recording is, the likeliest first.
    media: tuple[str, ...] = ()


def table_of_tiers(path: Path, annotation: Annotation, settings: CorpusSettings) -> Table:
    """A row per labelled interval. A tier is named for what it holds, or else for its speaker."""
    fields = [field for field in FIELDS if field not in ("file", "start", "end", "duration")]
    known = {h for field in fields for h in headers_of(field, settings.columns)}
    labels = {h for field in LABELS for h in headers_of(field, settings.columns)}
    tiers = [tier for tier in map(_filled, annotation.tiers) if tier.intervals]
    named = [(_column(tier, known, labels), tier) for tier in tiers]
    if not any(column in labels for column, _ in named):
        emotion = next(iter(headers_of("emotion", settings.columns)), "emotion")
        named = [
            (column, tier)
            if column in known
            else (emotion, tier._replace(participant=tier.participant or tier.name))
            for column, tier in named
        ]
    rows: dict[tuple[float, float, str], dict[str, str]] = {}
    for column, tier in named:
        for start, end, text in tier.intervals if column in labels else ():
            row = rows.setdefault((start, end, tier.participant), {"tier": tier.name})
            if row.setdefault(column, text) != text:
                raise InputError(
                    f"{path}, at {start:g} s: the {column} is {row[column]!r} in the tier "
                    f"{row['tier']!r} and {text!r} in {tier.name!r}; choose a tier, as in "
                    f"`columns: {{{column}: {tier.name}}}`"
                )
    check_size(str(path), len(rows), len(named))
    file, keys = _recording(path, annotation.media, settings.path), sorted(rows)
    for start, end, participant in keys:
        row = rows[start, end, participant]
        for column, tier in named:
            if column not in row and tier.participant in ("", participant):
                row |= {column: text} if (text := _text_at(tier, (start + end) / 2)) else {}
        row |= {"file": file, "start": f"{start:.6f}", "end": f"{end:.6f}"}
        row |= {"speaker": row.get("speaker", participant)} if participant else {}
    names = dict.fromkeys(["file", *(name for row in rows.values() for name in row)])
    columns = {name: [rows[key].get(name, "") for key in keys] for name in names}
    if not keys:
        columns |= {name: [] for name in known | labels}
    return Table(str(path), [f"{path}, at {start:g} s" for start, *_ in keys], columns)


def _filled(tier: Tier) -> Tier:
    stripped = ((start, end, text.strip(PADDING)) for start, end, text in tier.intervals)
    return tier._replace(intervals=sorted(interval for interval in stripped if interval[2]))


def _column(tier: Tier, known: set[str], labels: set[str]) -> str:
    """`emotion@anna` and `Emotions` are tiers of the column `emotion`, and the former is anna's."""
    key = header_key(tier.name)
    if key in known:
        return key
    words = [word.removesuffix("s") for word in key.split("_")]
    if "emotion" in labels and key.removesuffix("s") in LAST_RESORT["emotion"]:
        return "emotion"
    return next((word for word in words if word in labels), key)


def _text_at(tier: Tier, time: float) -> str:
    before = bisect(tier.intervals, (time,))
    return tier.intervals[before - 1][2] if before and time < tier.intervals[before - 1][1] else ""


def _recording(path: Path, media: tuple[str, ...], folder: str | None) -> str:
    """The recording that the file names if it is there, or else the one of the same name."""
    folder = folder or str(path.parent)
    endings = ["wav", *sorted(MEDIA_ENDINGS)]
    namesakes = [f"{path.stem}.{spelt}" for ending in endings for spelt in (ending, ending.upper())]
    names = [*media, *map(os.path.basename, media), *namesakes]
    return next((n for n in names if os.path.isfile(os.path.join(folder, n))), names[len(media)])


def _read_textgrid(path: Path, text: str) -> Annotation:
    from praatio.utilities import errors, textgrid_io

    try:
        tiers = textgrid_io.parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        return Annotation(
            [
                Tier(tier["name"], [(float(a), float(b), label) for a, b, label in tier["entries"]])
                for tier in tiers
                if tier["class"] == "IntervalTier"
            ]
        )
    except (errors.PraatioException, LookupError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a TextGrid: {error}") from None


def _read_elan(path: Path, text: str) -> Annotation:
    """pympi fails on files without a schema address, and on references to a dependent tier."""
    try:
        root = ElementTree.fromstring(text)
        media = sorted(
            root.iter("MEDIA_DESCRIPTOR"), key=lambda m: "audio" not in m.get("MIME_TYPE", "")
        )
        origin = float(media[0].get("TIME_ORIGIN", 0)) if media else 0
        slots = {
            slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")
        }
        notes = {note.get("ANNOTATION_ID"): note for note in root.iterfind("TIER/ANNOTATION/*")}

        def interval(note: ElementTree.Element, text: str) -> tuple[float, float, str]:
            if note.tag == "REF_ANNOTATION":
                return interval(notes[note.attrib["ANNOTATION_REF"]], text)
            start, end = (slots[note.attrib[f"TIME_SLOT_REF{n}"]] for n in (1, 2))
            # The parts of a subdivided interval, such as its words, may have no times.
            if start is None or end is None:
                return 0, 0, text
            return (float(start) + origin) / 1000, (float(end) + origin) / 1000, text

        tiers = [
            Tier(
                tier.get("TIER_ID", ""),
                [
                    interval(note, note.findtext("ANNOTATION_VALUE", ""))
                    for note in tier.iterfind("ANNOTATION/*")
                ],
                tier.get("PARTICIPANT", "").strip(),
            )
            for tier in root.iter("TIER")
        ]
    except (ElementTree.ParseError, KeyError, ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read as an ELAN file: {error!r}") from None
    urls = [one.get(name, "") for one in media[:1] for name in ("RELATIVE_MEDIA_URL", "MEDIA_URL")]
    paths = (unquote(url).removeprefix("file://").removeprefix("./") for url in urls if url)
    return Annotation(tiers, tuple(paths))


def _read_audacity(path: Path, text: str) -> Annotation:
    intervals = []
    for row, line in enumerate(text.splitlines(), 1):
        start, end, label, *_ = [*line.split("\t", 2), "", ""]
        # A line that begins with a backslash holds the frequencies of the label above it.
        if line.strip() and start != "\\":
            try:
                intervals.append(
                    (float(start.replace(",", ".")), float(end.replace(",", ".")), label)
                )
            except ValueError:
                raise InputError(
                    f"{path}, line {row}: expected a start, an end and a label"
                ) from None
    return Annotation([Tier("", intervals)])


# By what each format begins with.
READERS: dict[re.Pattern[str], Callable[[Path, str], Annotation]] = {
    re.compile(r'\s*File type = "ooTextFile'): _read_textgrid,
    re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<ANNOTATION_DOCUMENT"): _read_elan,
    re.compile(r"\s*\d+[.,]\d+\t\d+[.,]\d+\t[^\t\r\n]*(?:[\r\n]|\Z)"): _read_audacity,
}
