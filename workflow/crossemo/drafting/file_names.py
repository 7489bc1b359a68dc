"""A pattern for a folder whose file names, or whose folders' names, hold the labels."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from crossemo.corpora.folders import stem
from crossemo.corpora.patterns import fields_of, match_names
from crossemo.drafting.draft import Draft, emotion_column, glimpse, who_speaks
from crossemo.errors import InputError

SEPARATOR = re.compile(r"[_\- .()]+")
# A letter and a number will not do, since `s1` may be a sentence.
SPEAKER = re.compile(r"(?:speaker|spk|actor|subject|participant)(?![a-z])", re.IGNORECASE)
MOST_FOLDERS = 3


def by_names(folder: str, files: list[str]) -> Draft:
    draft = Draft({"folder": folder, "pattern": "{speaker}_{emotion}_*"})
    fault = "no sheet lists its audio, and its file names follow no one pattern"
    for pattern in _patterns(files):
        try:
            matches = match_names(files, pattern, files.__getitem__)
        except InputError:
            continue
        if not all(matches):
            continue
        fields = fields_of(matches, pattern)
        if emotion := emotion_column(fields):
            del fields[emotion]
            speaker = _speaker_among(fields)
            pattern = pattern.replace(f"{{{emotion}}}", "{emotion}")
            pattern = pattern.replace(f"{{{speaker}}}", "{speaker}")
            draft = Draft({"folder": folder, "pattern": pattern})
            return (
                draft
                if speaker
                else draft.given({"columns": {"speaker": None}}, who_speaks(fields))
            )
        if fields and "part" not in fault:
            parts = "; ".join(glimpse(*one) for one in fields.items())
            draft = Draft({"folder": folder, "pattern": pattern})
            fault = (
                f"no sheet lists its audio, and no part of its file names is an emotion: {parts}."
                " Rename two fields of `pattern` to {speaker} and {emotion}, and say what the"
                " labels stand for, as in `codes: {emotion: {W: anger}}`"
            )
    return draft.failed(fault)


def _patterns(files: list[str]) -> Iterator[str]:
    """A field for each folder and each part of a name, as far as all the files have them."""
    depth = min(MOST_FOLDERS, *(file.count("/") for file in files))
    folders = "".join(f"{{folder{number}}}/" for number in range(1, depth + 1))
    shapes = {tuple(SEPARATOR.findall(stem(file))) for file in files}
    first, last = _shared_start(shapes), _shared_start(shape[::-1] for shape in shapes)
    parts = "".join(f"{{part{number}}}{mark}" for number, mark in enumerate(first, 1))
    if len(shapes) == 1:
        yield f"{folders}{parts}{{part{len(first) + 1}}}"
    yield f"{folders}{parts}*"
    if last:
        yield f"{folders}*{last[0]}{{last}}"
    yield f"{folders}*"


def _shared_start(shapes: Iterable[tuple[str, ...]]) -> list[str]:
    places = map(set, zip(*shapes, strict=False))
    return [marks.pop() for marks in takewhile(lambda marks: len(marks) == 1, places)]


def _speaker_among(fields: dict[str, list[str]]) -> str | None:
    """The field that says `Actor_01`, or that follows one which only says `actor`."""
    names = list(fields)
    for name, following in zip(names, [*names[1:], None], strict=True):
        if all(map(SPEAKER.match, values := set(fields[name]))):
            return name if len(values) > 1 else following
    return None
