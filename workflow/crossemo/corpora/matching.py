"""Matches the rows of a user's file, such as features or predictions, to a corpus's items."""

from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from unicodedata import normalize

from crossemo.errors import InputError
from crossemo.wording import counted, examples


def rows_by_item(
    path: Path, given: Sequence[str], items: Collection[str], needed: Collection[str], omitted: int
) -> dict[str, int]:
    """Each item's row. The file may also hold as many strangers as the corpus has omitted."""
    # An accent is the same whether it is stored with its letter or after it.
    exact, spelt = set(items), {normalize("NFC", item): item for item in items}
    given = [item.strip() for item in given]
    given = [one if one in exact else spelt.get(normalize("NFC", one), one) for one in given]
    rows = {item: row for row, item in enumerate(given)}
    if len(rows) < len(given):
        twice = [item for item, count in Counter(given).items() if count > 1]
        raise InputError(f"{path} repeats {counted(len(twice), 'item')}: {examples(twice)}")
    extra = sorted(rows.keys() - exact)
    if missing := sorted(set(needed) - rows.keys()):
        instead = f". It has {examples(extra)}, which the corpus lacks" if extra else ""
        raise InputError(
            f"{path} is missing {counted(len(missing), 'item')}: {examples(missing)}{instead}"
        )
    if len(extra) > omitted:
        raise InputError(
            f"{path} has {counted(len(extra), 'extra item')} that the corpus lacks:"
            f" {examples(extra)}"
        )
    return rows
