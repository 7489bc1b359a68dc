"""Reads any corpus into the same list of utterances."""

import logging
import os
from pathlib import Path

from crossemo.audio.clips import Clips, Span
from crossemo.corpora.audformat import read_database
from crossemo.corpora.audformat_header import folder_of
from crossemo.corpora.fields import REQUIRED, column_named, decoded, headers_of, name_fields
from crossemo.corpora.layouts import read_layout
from crossemo.corpora.narrowing import matching_rows, narrowed
from crossemo.corpora.recipe import Recipe, subset_of
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sheets import read_sheet
from crossemo.corpora.sources import GENERATED, about_corpus, defaults_of
from crossemo.corpora.table import Table
from crossemo.corpora.utterances import Utterance, utterances_of
from crossemo.errors import InputError

__all__ = ["Utterance", "clips_of", "read_corpus"]

GENERATED_SHEET = "labels.csv"
log = logging.getLogger(__name__)


def read_corpus(
    name: str, settings: CorpusSettings, fetched: Path | None = None
) -> list[Utterance]:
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
        return utterances_of(narrowed(table, settings.where, settings.exclude, codes), folder)


def clips_of(utterances: list[Utterance]) -> Clips:
    """Each item's spans. Both are sorted, so that the order of a sheet's rows changes nothing."""
    clips: Clips = {}
    for utterance in sorted(utterances, key=lambda u: (u.item, u.path, u.start or 0, u.end or 0)):
        span = Span(utterance.path, utterance.start, utterance.end)
        clips.setdefault(utterance.item, []).append(span)
    return clips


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
        if rows := matching_rows(table, column, values, {}):
            which = f"{column} is {' or '.join(values)}"
            log.warning(f"{table.source}: the recipe leaves out {len(rows):,} clips whose {which}")
            table = table.take([row for row in range(len(table.places)) if row not in rows])
    return table
