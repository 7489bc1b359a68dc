"""Rows of text, as every kind of corpus is first read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from crossemo.corpora.remarks import Remark
from crossemo.errors import InputError
from crossemo.wording import LONGEST_QUOTE

T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """Columns by `cells.header_key`, and for each row its place, as a message names it."""

    source: str
    places: list[str]
    columns: dict[str, list[str]]
    repeated_headers: frozenset[str] = frozenset()
    decimal_comma: bool = False
    remarks: tuple[Remark, ...] = ()

    def keep(self, rows: Sequence[int], code: str, detail: str = "") -> Self:
        """These rows, with a remark that counts the others."""
        if not (omitted := len(self.places) - len(rows)):
            return self
        columns = {name: [cells[row] for row in rows] for name, cells in self.columns.items()}
        kept = replace(self, places=[self.places[row] for row in rows], columns=columns)
        return kept.with_remarks(Remark(code, omitted, detail))

    def with_remarks(self, *remarks: Remark) -> Self:
        return replace(self, remarks=(*self.remarks, *remarks))

    def with_columns(self, columns: dict[str, list[str]]) -> Self:
        return replace(self, columns=self.columns | columns)

    def cells(self, column: str) -> list[str]:
        """A column's cells, which are all empty if there is no such column."""
        return self.columns.get(column) or [""] * len(self.places)

    def parsed(self, column: str, parse: Callable[[str], T]) -> list[T]:
        """A column's values. Each distinct cell is parsed once."""
        cells = self.cells(column)
        values = {}
        for cell in dict.fromkeys(cells):
            try:
                values[cell] = parse(cell)
            except ValueError as error:
                raise self.fault(column, cell, str(error)) from None
        return [values[cell] for cell in cells]

    def fault(self, column: str, cell: str, cause: str) -> InputError:
        """The error for the first row that holds `cell`."""
        place = self.places[self.cells(column).index(cell)]
        subject = column.replace("#", " of rater ")
        quote = f" {cell[:LONGEST_QUOTE]!r}" if cell else ""
        return InputError(f"{place}: {subject}{quote} {cause}")
