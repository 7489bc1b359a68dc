"""The one way in: a corpus's clips and labels, from whatever form it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crossemo.audio.clips import Clips, Span
from crossemo.corpora.cells import header_key
from crossemo.corpora.emotions import Mapping
from crossemo.corpora.fields import column_named
from crossemo.corpora.labels import label_items
from crossemo.corpora.manifest import read_rows
from crossemo.corpora.narrowing import items_named
from crossemo.corpora.ratings import settled_scale
from crossemo.corpora.remarks import EXCLUDED, Remark
from crossemo.corpora.sampling import sample_of
from crossemo.corpora.settings import CorpusSettings
from crossemo.corpora.sources import about_corpus, defaults_of
from crossemo.corpora.utterances import Items, items_of
from crossemo.dimensions import CLASSES, EMOTION, class_column
from crossemo.errors import InputError, unknown


@dataclass(frozen=True)
class LoadedCorpus:
    # Empty for a sheet without files.
    clips: Clips
    # Sorted by item. A rating or class is None where an item has none.
    labels: dict[str, list[Any]]
    # The text of the columns that were asked for, in the order of `labels`.
    columns: dict[str, list[str]]
    remarks: tuple[Remark, ...]
    # For each binary dimension that the corpus labels, how its classes came about.
    classes_from: dict[str, str]
    # The classes that each category got, where categories or votes were mapped.
    mapped: dict[str, dict[str, str]]
    # The scale that its ratings came on.
    scale: tuple[float, float]
    # The dimensions whose ratings nobody gave, and that stand for the listeners' votes.
    voted_ratings: list[str]


def load_corpus(
    name: str,
    settings: CorpusSettings,
    mapping: Mapping,
    fetched: Path | None = None,
    columns: Sequence[str] = (),
) -> LoadedCorpus:
    """Read a corpus. `fetched` is the folder of one that was downloaded or generated.

    No audio is decoded, and a file that is missing is left for the audit to list.
    """
    with about_corpus(name):
        recipe = defaults_of(settings)
        whole, table = read_rows(settings, recipe, fetched, columns)
        items, labels = items_of(table, settings.time_unit or recipe.time_unit)
        scale = settings.scale or recipe.scale or settled_scale(whole, table)
        found = label_items(items, labels[EMOTION], scale, settings, recipe, mapping)
        labels |= found.columns
        asked = {column: _text_of(items, column) for column in columns}
        items_named(items.ids, settings.distinct, "distinct")
        spans = _spans_of(items) if "file" in table.fields else []
        remarks = [*table.remarks, *found.remarks]
        if settings.sample and settings.sample < len(items.ids):
            kinds = zip(*(labels[class_column(one)] for one in (EMOTION, *CLASSES)), strict=True)
            people = labels["speaker" if "speaker" in table.fields else "group"]
            kept = sample_of(items.ids, people, list(kinds), settings.sample)
            remarks.append(Remark(EXCLUDED, len(items.ids) - len(kept)))
            spans = spans and [spans[place] for place in kept]
            labels, asked = (
                {column: [own[place] for place in kept] for column, own in part.items()}
                for part in (labels, asked)
            )
    clips = dict(zip(labels["item"], spans, strict=False))
    mapped = dict(sorted(found.mapped.items()))
    return LoadedCorpus(
        clips, labels, asked, tuple(remarks), found.classes_from, mapped, scale, found.voted_ratings
    )


def _spans_of(items: Items) -> list[list[Span]]:
    """Each item's spans. They are sorted, so that the order of a sheet's rows changes nothing."""
    spans = [[items.spans[row]] for row in items.first_rows]
    for place, rows in items.all_rows.items():
        own = {items.spans[row] for row in rows}
        spans[place] = sorted(own, key=lambda s: (s.path, s.start or 0, s.end or 0, repr(s)))
    return spans


def _text_of(items: Items, name: str) -> list[str]:
    table = items.table
    try:
        cells = table.columns[column_named(table, name, "")]
    except InputError:
        raise InputError(f"{table.source}: {unknown('column', name, table.headers)}") from None
    for place, rows in items.all_rows.items():
        first, *others = [row for row in rows if cells[row]] or rows
        if other := next((row for row in others if cells[row] != cells[first]), None):
            raise InputError(
                f"{table.places[other]}: item {items.ids[place]!r} has the {header_key(name)} "
                f"{cells[other]!r} here and {cells[first]!r} before ({table.places[first]}); "
                "an item has one"
            )
    return items.each(cells)
