"""Reads any corpus into one table with named fields."""

import os
from collections.abc import Sequence
from pathlib import Path

from crossemo.corpora.audformat import read_database
from crossemo.corpora.audformat_header import folder_of
from crossemo.corpora.cells import header_key
from crossemo.corpora.channels import with_channels
from crossemo.corpora.fields import Codes, column_named, decoded, name_fields
from crossemo.corpora.layouts import read_layout
from crossemo.corpora.locating import FOLDER
from crossemo.corpora.narrowing import matching_rows, narrowed
from crossemo.corpora.recipe import Recipe, subset_of
from crossemo.corpora.remarks import LEFT_BY_RECIPE
from crossemo.corpora.settings import CorpusSettings, Selection
from crossemo.corpora.sheet_corpus import read_sheets
from crossemo.corpora.sources import GENERATED
from crossemo.corpora.table import Table
from crossemo.corpora.votes import with_counted_votes, with_raters_votes
from crossemo.errors import InputError
from crossemo.wording import counted

GENERATED_SHEET = "labels.csv"


def read_rows(
    settings: CorpusSettings, recipe: Recipe, fetched: Path | None, asked: Sequence[str]
) -> tuple[Table, Table]:
    """All of a corpus's rows, and those that `where` and `exclude` leave.

    `asked` are further columns that the caller will want.
    """
    table = _named_rows(settings, recipe, fetched, asked)
    codes = _codes(table, settings, recipe)
    whole = with_channels(_without_left_out(decoded(table, codes), recipe))
    if not whole.places:
        raise InputError(f"{table.source}: no clip is left")
    if votes := _votes(whole, settings, recipe):
        intended = (settings.emotion_from or recipe.emotion_from) == "intended"
        whole = with_counted_votes(whole, votes, intended)
    # A rater who is left out casts no vote, and `emotion` then means the others' majority.
    selections = settings.where, settings.exclude
    raters, others = (
        [_about_raters(whole, selection, wanted) for selection in selections]
        for wanted in (True, False)
    )
    table = narrowed(whole, raters[0], raters[1], codes)
    table = table if votes else with_raters_votes(table)
    return whole, narrowed(table, others[0], others[1], codes)


def _named_rows(
    settings: CorpusSettings, recipe: Recipe, fetched: Path | None, asked: Sequence[str]
) -> Table:
    if settings.sheet:
        return read_sheets(settings.sheet, settings)
    if settings.audformat:
        folder = folder_of(settings.audformat)
        table = read_database(settings.audformat, settings, asked)
    else:
        if not (folder := settings.folder or settings.path or str(fetched or "")):
            raise InputError("it has no `path`, and has not been fetched")
        if settings.recipe in GENERATED:
            return read_sheets([os.path.join(folder, GENERATED_SHEET)], settings)
        table = read_layout(folder, settings, recipe, subset_of(recipe, settings.subset))
    # Not every release of a corpus has dominance.
    known = {
        field: headers
        for field, headers in recipe.columns.items()
        if field != "dominance" or set(map(header_key, headers)) <= table.columns.keys()
    }
    voted = bool(settings.votes or recipe.votes)
    return name_fields(table.with_constant(FOLDER, folder), known | settings.columns, voted)


def _codes(table: Table, settings: CorpusSettings, recipe: Recipe) -> Codes:
    codes = {name: known for name, known in recipe.codes.items() if name in table.columns}
    for name, meanings in settings.codes.items():
        column = column_named(table, name, "codes")
        # Codes may be given for a field under the header that the sheet has for it.
        fields = [field for field, header in table.fields.items() if header == column]
        for one in {column, *(fields if column not in table.fields else ())}:
            codes[one] = codes.get(one, {}) | meanings
    return codes


def _votes(table: Table, settings: CorpusSettings, recipe: Recipe) -> dict[str, str]:
    """The columns of votes. A copy of a corpus may lack them, unless it is labelled by them."""
    if settings.votes:
        return settings.votes
    if recipe.votes and set(map(header_key, recipe.votes.values())) <= table.columns.keys():
        return recipe.votes
    by_default = "votes" if recipe.votes else None
    if (settings.emotion_from or recipe.emotion_from or by_default) == "votes":
        if recipe.votes:
            files = " and ".join(notes.files[0] for notes in recipe.annotations)
            raise InputError(f"{table.source} lacks the votes; {recipe.title} comes with {files}")
        if "rater" not in table.fields:
            raise InputError("`emotion_from: votes` needs `votes`, or a row for each rater")
    return {}


def _about_raters(table: Table, selection: Selection, wanted: bool) -> Selection:
    names = ("rater", table.fields.get("rater"))
    return {name: own for name, own in selection.items() if (header_key(name) in names) == wanted}


def _without_left_out(table: Table, recipe: Recipe) -> Table:
    for column, values in recipe.leave_out.items():
        rows = matching_rows(table, column, values, {})
        kept = [row for row in range(len(table.places)) if row not in rows]
        which = f"{counted(len(rows), 'clip')} whose {column} is {' or '.join(values)}"
        table = table.keep(kept, LEFT_BY_RECIPE, f"the recipe leaves out {which}")
    return table
