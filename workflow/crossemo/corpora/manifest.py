"""Reads any corpus into the same list of utterances."""

import os
from pathlib import Path
from typing import NamedTuple

from crossemo.audio.clips import Clips, Span
from crossemo.corpora.audformat import read_database
from crossemo.corpora.audformat_header import folder_of
from crossemo.corpora.fields import REQUIRED, column_named, decoded, headers_of, name_fields
from crossemo.corpora.layouts import read_layout
from crossemo.corpora.narrowing import matching_rows, narrowed
from crossemo.corpora.recipe import Recipe, subset_of
from crossemo.corpora.remarks import LEFT_BY_RECIPE, Remark
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_sheet
from crossemo.corpora.sources import GENERATED, about_corpus, defaults_of
from crossemo.corpora.table import Table
from crossemo.corpora.utterances import Utterance, utterances_of
from crossemo.errors import InputError
from crossemo.wording import counted

GENERATED_SHEET = "labels.csv"


class Manifest(NamedTuple):
    utterances: list[Utterance]
    remarks: tuple[Remark, ...]


def read_corpus(name: str, settings: CorpusSettings, fetched: Path | None = None) -> Manifest:
    """A corpus's utterances. `fetched` is the folder of one that was downloaded or generated.

    No audio file is opened, and one that is missing is left for the audit to list.
    """
    with about_corpus(name):
        recipe = defaults_of(settings)
        table, folder = _rows(settings, recipe, fetched)
        table = name_fields(table, recipe.columns | settings.columns)
        codes = {name: known for name, known in recipe.codes.items() if name in table.columns}
        for column, meanings in settings.codes.items():
            column = column_named(table, column, "codes")
            codes[column] = codes.get(column, {}) | meanings
        table = _without_left_out(decoded(table, codes), recipe)
        if not table.places:
            raise InputError(f"{table.source}: no clip is left")
        table = narrowed(table, settings.where, settings.exclude, codes)
        return Manifest(utterances_of(table, folder), table.remarks)


def clips_of(utterances: list[Utterance]) -> Clips:
    """Each item's spans. Both are sorted, so that the order of a sheet's rows changes nothing."""
    clips: Clips = {}
    for utterance in sorted(utterances, key=lambda u: (u.item, u.path, u.start or 0, u.end or 0)):
        span = Span(utterance.path, utterance.start, utterance.end)
        clips.setdefault(utterance.item, []).append(span)
    return clips


def speakers_of(utterances: list[Utterance]) -> dict[str, list[str]]:
    """Who speaks in each item, and the group that a fold holds out; sorted by item."""
    firsts = sorted({utterance.item: utterance for utterance in utterances}.items())
    return {
        "item": [item for item, _ in firsts],
        "speaker": [utterance.speaker for _, utterance in firsts],
        "group": [utterance.group for _, utterance in firsts],
    }


def _rows(settings: CorpusSettings, recipe: Recipe, fetched: Path | None) -> tuple[Table, str]:
    """The rows as their source has them, and the folder that their files are relative to."""
    if settings.audformat:
        return read_database(settings.audformat, settings), folder_of(settings.audformat)
    if settings.sheet:
        return _sheet(settings.sheet, settings), settings.path or os.path.dirname(settings.sheet)
    folder = settings.folder or settings.path or (fetched and str(fetched))
    if not folder:
        raise InputError("it has no `path`, and has not been fetched")
    if settings.recipe in GENERATED:
        return _sheet(os.path.join(folder, GENERATED_SHEET), settings), folder
    return read_layout(folder, settings, recipe, subset_of(recipe, settings.subset)), folder


def _sheet(path: str, settings: CorpusSettings) -> Table:
    required = {field: headers_of(field, settings.columns) for field in REQUIRED}
    table = read_sheet(Path(path), required, settings.worksheet, settings.encoding)
    if not table.places:
        raise InputError(f"{table.source} has no rows below its header")
    return table


def _without_left_out(table: Table, recipe: Recipe) -> Table:
    for column, values in recipe.leave_out.items():
        rows = matching_rows(table, column, values, {})
        kept = [row for row in range(len(table.places)) if row not in rows]
        which = f"{counted(len(rows), 'clip')} whose {column} is {' or '.join(values)}"
        table = table.keep(kept, LEFT_BY_RECIPE, f"the recipe leaves out {which}")
    return table
