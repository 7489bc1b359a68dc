"""One recording's answers as tiers: a TextGrid for Praat, or an EAF 3.0 file for ELAN."""

import mimetypes
import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crossemo.core.wording import printable
from crossemo.data.audio.files import probe
from crossemo.inference.prediction import Prediction

EAF_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


class Tier(NamedTuple):
    name: str
    participant: str
    # Start and end in milliseconds, and the text.
    intervals: list[tuple[int, int, str]]


def tiers_of(answers: Sequence[Prediction], dimension: str) -> list[Tier]:
    """For each speaker the labels or ratings, and any probabilities and flags."""
    tiers: dict[tuple[str, int, str], list[tuple[int, int, str]]] = defaultdict(list)
    ends: dict[tuple[str, int], int] = defaultdict(int)
    for answer in answers:
        start, end = (round(1000 * (time or 0)) for time in (answer.start, answer.end))
        if end <= start:
            continue
        # Intervals of one tier must not overlap, so one that would goes to a further tier.
        layer = next(layer for layer in count(1) if ends[answer.lane, layer] <= start)
        ends[answer.lane, layer] = end
        texts = {
            dimension: answer.label or ("" if answer.error else f"{answer.score:.2f}"),
            "probability": answer.label and f"{answer.probabilities[answer.label]:.2f}",
            "flag": answer.flag or (answer.error or "").partition(":")[0],
        }
        for kind, text in texts.items():
            tiers[answer.lane, layer, kind] += [(start, end, text)] if text else []
    named = [
        Tier(kind + f"@{lane}" * bool(lane) + f" ({layer})" * (layer > 1), lane, intervals)
        for (lane, layer, kind), intervals in tiers.items()
        if intervals or kind == dimension
    ]
    return named or [Tier(dimension, "", [])]


def textgrid(tiers: Sequence[Tier], recording: Path, folder: Path) -> str:
    from praatio.utilities.textgrid_io import getTextgridAsStr

    header = probe(str(recording))
    ends = [end / 1000 for tier in tiers for _, end, _ in tier.intervals]
    extent = {"xmin": 0, "xmax": max([(header and header.seconds) or 0.001, *ends])}
    listed = [
        {
            "class": "IntervalTier",
            "name": printable(name),
            "entries": [(start / 1000, end / 1000, text) for start, end, text in intervals],
            **extent,
        }
        for name, _, intervals in tiers
    ]
    return getTextgridAsStr(extent | {"tiers": listed}, "long_textgrid", includeBlankSpaces=True)


def eaf(tiers: Sequence[Tier], recording: Path, folder: Path) -> str:
    """`folder` is where the file will lie, for its link to the recording."""
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element(
        "ANNOTATION_DOCUMENT", EAF_SCHEMA, AUTHOR="crossemo", DATE=date, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    relative = os.path.relpath(recording, folder)
    # ELAN itself writes paths into its links as they are, without percent signs.
    SubElement(
        header,
        "MEDIA_DESCRIPTOR",
        MEDIA_URL=printable(f"file://{os.path.abspath(recording)}"),
        MIME_TYPE=mimetypes.guess_type(recording)[0] or "audio/*",
        RELATIVE_MEDIA_URL=printable(relative if relative.startswith("../") else f"./{relative}"),
    )
    order, numbers, slots = SubElement(root, "TIME_ORDER"), count(1), []
    for name, participant, intervals in tiers:
        names = {"TIER_ID": printable(name)}
        names |= {"PARTICIPANT": printable(participant)} if participant else {}
        tier = SubElement(root, "TIER", names, LINGUISTIC_TYPE_REF="answer")
        for start, end, text in intervals:
            note = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION")
            note.set("ANNOTATION_ID", f"a{next(numbers)}")
            SubElement(note, "ANNOTATION_VALUE").text = text
            slots += [(start, note, "TIME_SLOT_REF1"), (end, note, "TIME_SLOT_REF2")]
    for number, (time, note, key) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(time))
        note.set(key, f"ts{number}")
    # ELAN numbers the annotations that a user adds from here on.
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="answer", TIME_ALIGNABLE="true")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


# By their names for `--format`: the files' suffix, and their text.
FORMATS = {"textgrid": (".TextGrid", textgrid), "eaf": (".eaf", eaf)}
