"""Answers what the readers ask of a corpus, as far as its files show the answer."""

import math
import os
import re
from collections.abc import Callable
from itertools import islice, permutations
from pathlib import Path

import yaml

from crossemo.corpora.cells import number
from crossemo.corpora.emotions import DEFAULT_MAPPING, category
from crossemo.corpora.fields import wanted_in_header
from crossemo.corpora.folders import list_files, media_among, stem
from crossemo.corpora.manifest import read_rows
from crossemo.corpora.probing import probe
from crossemo.corpora.sheet_corpus import sheet_files
from crossemo.corpora.sheets import read_sheet
from crossemo.corpora.sources import defaults_of
from crossemo.corpora.table import Table
from crossemo.dimensions import CLASSES, RATINGS
from crossemo.drafting.draft import Draft, emotion_column, who_speaks
from crossemo.errors import InputError
from crossemo.wording import counted, examples

MOST_STEPS, FILES_TRIED, MOST_CATEGORIES = 12, 20, 30
MOST_FILES_ABOVE = 200_000
SCALES = [(1, 5), (0, 1), (-1, 1), (-2, 2), (1, 7), (-3, 3), (1, 9), (0, 10), (0, 100), (-100, 100)]
ADVICE = re.compile(r"`(\w+: [^`]+)`")

Remedy = Callable[[Draft], Draft | None]


def mended(draft: Draft) -> Draft:
    """Read it, and mend one fault after another. It keeps the fault that has no remedy."""
    for _ in range(MOST_STEPS):
        draft = _with_audio_checked(draft.read())
        remedy = next((one for sign, one in REMEDIES.items() if re.search(sign, draft.fault)), None)
        try:
            better = remedy and remedy(draft)
        except (InputError, ValueError):
            better = None
        if not better or better.keys == draft.keys:
            return draft
        draft = better
    return draft.read()


def _with_audio_checked(draft: Draft) -> Draft:
    """Reading a corpus opens none of its audio, and so cannot tell where that is."""
    if not draft.loaded:
        return draft
    if not (clips := [own[0] for own in draft.loaded.clips.values()]):
        return draft.failed("it names no audio files; features of your own go under `feature_sets`")
    tried = clips[:: math.ceil(len(clips) / FILES_TRIED)]
    if not (found := [span for span in tried if os.path.exists(span.path)]):
        return draft.failed(f"its audio is not there, such as {tried[0].path}; set `path`")
    timed = [(span.start, probe(span.path)) for span in found if span.start and not span.column]
    if timed and all(one and one.seconds and start > one.seconds for start, one in timed):
        return draft.failed("its times are not seconds in this file, as they lie past its end")
    return draft


def _sheet(draft: Draft) -> Table:
    """The first sheet as it stands, before any column has a meaning."""
    settings = draft.settings
    [first, *_] = sheet_files(settings.sheet)
    return read_sheet(Path(first), wanted_in_header(settings.columns), settings)


def _rows(draft: Draft) -> Table:
    return read_rows(draft.settings, defaults_of(draft.settings), None, ())[1]


def _columns(table: Table) -> dict[str, list[str]]:
    return {name: table.columns[name] for name in table.headers}


def _audio_near(draft: Draft) -> list[str]:
    """Below the sheet's folder or, for a sheet in a folder of its own, below the next one up."""
    folder = os.path.dirname(sheet_files(draft.settings.sheet)[0]) or os.curdir
    if found := media_among(list_files(folder), ""):
        return [os.path.normpath(os.path.join(folder, file)) for file in found]
    # That may be a home folder, or a whole disk.
    walk = os.walk(os.path.normpath(os.path.join(folder, os.pardir)))
    files = (os.path.normpath(os.path.join(top, one)) for top, _, own in walk for one in own)
    return media_among(list(islice(files, MOST_FILES_ABOVE)), "")


def _name_files(draft: Draft) -> Draft | None:
    table, stems = _sheet(draft), set(map(stem, _audio_near(draft)))
    columns = _columns(table)

    def names_audio(cells: list[str]) -> bool:
        return 2 * sum(stem(cell.replace("\\", "/")) in stems for cell in cells) > len(cells)

    if name := next((name for name in columns if names_audio(columns[name])), None):
        # The first row may have been taken for a header.
        if len(set(map(str.lower, stems)) & {stem(name), name.rpartition("_")[0]}):
            known = {name: "file", emotion_column(columns): "emotion"}
            header = [known.get(one, f"column_{n}") for n, one in enumerate(columns, 1)]
            return draft.given({"header": header}, "It has no header. Are these its columns?")
        return draft.given({"columns": {"file": name}})
    numbered = {name: own for name, own in columns.items() if all(map(str.isdecimal, own))}
    form = re.sub(r"\d+", "{}", min(stems, default="").replace("{", "").replace("}", ""))
    fitting = [
        (sum(form.format(*row) in stems for row in rows), len(set(rows)), names)
        for names in islice(permutations(numbered, form.count("{}")), 200)
        for rows in [list(zip(*map(numbered.__getitem__, names), strict=True))]
    ]
    if fitting and (best := max(fitting, key=lambda one: one[:2]))[0] > len(table.places) / 2:
        template = form.format(*(f"{{{name}}}" for name in best[2]))
        return draft.given({"columns": {"file": template}}, "Is this how its files are named?")
    return None


def _find_audio(draft: Draft) -> Draft | None:
    if not draft.settings.sheet:
        return None
    table = _rows(draft)
    names = {
        os.path.normpath(one.replace("\\", "/")) for one in table.columns["file"][:FILES_TRIED]
    }
    folders = {
        path.removesuffix(name).rstrip(os.sep) or os.curdir
        for file in _audio_near(draft)
        for path in (file, os.path.splitext(file)[0])
        for name in names
        if path == name or path.endswith(os.sep + name)
    }
    return draft.given({"path": folders.pop()}) if len(folders) == 1 else None


def _no_speakers(draft: Draft) -> Draft:
    columns = _columns(_sheet(draft)) if draft.settings.sheet else {}
    columns.pop(emotion_column(columns) or "", None)
    return draft.given({"columns": {"speaker": None}}, who_speaks(columns))


def _name_emotions(draft: Draft) -> Draft | None:
    name = emotion_column(_columns(_sheet(draft)))
    return draft.given({"columns": {"emotion": name}}) if name else None


def _own_categories(draft: Draft) -> Draft | None:
    labels = {category(cell) for cell in _rows(draft).columns["emotion"] if cell}
    if len(own := sorted(labels - DEFAULT_MAPPING.keys())) > MOST_CATEGORIES:
        return None
    return draft.given(
        {"mapping": {label: dict.fromkeys(CLASSES) for label in own}},
        f"What is the arousal (low or high) and valence (negative or positive) of {examples(own)}?"
        " With null, such items count only for the dimension `emotion`. If they stand for usual"
        " emotions, say so, as in `codes: {emotion: {W: anger}}`.",
    )


def _guess_scale(draft: Draft) -> Draft | None:
    columns = _rows(draft).columns
    cells = {one for name in columns if name.partition("#")[0] in RATINGS for one in columns[name]}
    ratings = [one for one in map(number, cells) if one is not None]
    low, high = min(ratings), max(ratings)
    if not (scale := next((one for one in SCALES if one[0] <= low and high <= one[1]), None)):
        return None
    return draft.given(
        {"scale": list(scale)},
        f"Its ratings run from {low:g} to {high:g}, and `scale` is a guess. What were the lowest"
        " and highest that a rater could give? The classes are cut in the middle.",
    )


def _guess_unit(draft: Draft) -> Draft:
    """The largest unit in which the spans end within their files. Without one, they are cut."""
    for unit in ("ms", "samples"):
        if (
            loaded := (tried := draft.given({"time_unit": unit}, f"Are its times in {unit}?"))
            .read()
            .loaded
        ):
            last = max((own[-1] for own in loaded.clips.values()), key=lambda span: span.end or 0)
            probed = probe(last.path)
            if probed and probed.seconds and 0.05 < (last.end or 0) / probed.seconds < 1.05:
                return tried
    question = "Its times lie past the ends of its files. Is each item a whole file?"
    return draft.given({"columns": {"start": None}}, question)


def _take_advice(draft: Draft) -> Draft | None:
    """The first answer that the reader's own question offers."""
    answers = [one for one in ADVICE.findall(draft.fault) if "NAME" not in one]
    keys = yaml.safe_load(answers[0]) if answers else None
    return draft.given(keys, f"This is a guess: {draft.fault}.") if keys else None


def _drop_unlabelled(draft: Draft) -> Draft:
    field = re.findall(r"(\w+) is empty\. Fill", draft.fault)[0]
    empty = counted(_rows(draft).cells(field).count(""), "row")
    return draft.given({"exclude": {field: ""}}, f"Should {empty} without {field} be left out?")


# By what a reader's message holds.
REMEDIES: dict[str, Remedy] = {
    "no column 'file'": _name_files,
    "no column 'speaker'": _no_speakers,
    "no column 'emotion'": _name_emotions,
    "its audio is not there": _find_audio,
    "unknown label .* Rename it": _own_categories,
    "fits more than one scale|is off the scale": _guess_scale,
    "times are not seconds in this file": _guess_unit,
    r"is empty\. Fill it in": _drop_unlabelled,
    r"is the column .* the \w+\?|does the column .* say where": _take_advice,
    "could be the|as if from two sensors": _take_advice,
}
