"""Rows of text, as every kind of corpus is first read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

from crossemo.corpora.remarks import Remark
from crossemo.errors import InputError
from crossemo.wording import LONGEST_QUOTE, some_of

T = TypeVar("T")
U = TypeVar("U")
MOST_ROWS = 1_000_000
MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Table:
    """Columns by `cells.header_key`, and for each row its place, as a message names it."""

    source: str
    places: list[str]
    columns: dict[str, list[str]]
    repeated_headers: frozenset[str] = frozenset()
    decimal_comma: bool = False
    remarks: tuple[Remark, ...] = ()
    # The fields that are in use, each with the header that it was found under.
    fields: dict[str, str] = field(default_factory=dict)
    header_place: str = ""

    @property
    def headers(self) -> list[str]:
        """The columns that a user can name. Those with a # are the readers' own."""
        return [name for name in self.columns if "#" not in name]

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

    def with_constant(self, column: str, cell: str) -> Self:
        return self.with_columns({column: [cell] * len(self.places)})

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

    def parsed_by(self, column: str, others: list[U], parse: Callable[[str, U], T]) -> list[T]:
        """The same where a cell's meaning depends on something else in its row."""
        if len(set(others)) == 1:
            return self.parsed(column, lambda cell: parse(cell, others[0]))
        pairs = list(zip(self.cells(column), others, strict=True))
        values = {}
        for cell, other in dict.fromkeys(pairs):
            try:
                values[cell, other] = parse(cell, other)
            except ValueError as error:
                raise self.fault(column, cell, str(error)) from None
        return [values[pair] for pair in pairs]

    def fault(self, column: str, cell: str, cause: str) -> InputError:
        """The error for the first row that holds `cell`."""
        place = self.places[self.cells(column).index(cell)]
        subject = column.replace("#", " of rater ")
        quote = f" {cell[:LONGEST_QUOTE]!r}" if cell else ""
        return InputError(f"{place}: {subject}{quote} {cause}")


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{source} is over the limit for a sheet: {MOST_ROWS:,} rows, {MOST_CELLS:,} cells"
        )


def stacked(tables: Sequence[Table]) -> Table:
    """The rows of all the tables. A column that one lacks is empty there."""
    if len(tables) == 1:
        return tables[0]
    names = dict.fromkeys(name for table in tables for name in table.columns)
    return Table(
        some_of([table.source for table in tables]),
        [place for table in tables for place in table.places],
        {name: [cell for table in tables for cell in table.cells(name)] for name in names},
        decimal_comma=all(table.decimal_comma for table in tables),
        remarks=tuple(remark for table in tables for remark in table.remarks),
        fields={name: header for table in tables for name, header in table.fields.items()},
    )
