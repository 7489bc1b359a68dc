"""1,234 is a thousand and more, or little over one. A sheet's other numbers must show which."""

import re
from collections.abc import Sequence

from crossemo.corpora.table import Table

_MAY_BE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")


def refuse_doubtful_thousands(table: Table, columns: Sequence[str], unit: str = "") -> None:
    cells = {cell: column for column in reversed(columns) for cell in table.cells(column)}
    doubtful = {cell: match[1] for cell in cells if (match := _MAY_BE_THOUSANDS.fullmatch(cell))}
    if not doubtful:
        return
    sure = {max(",.", key=cell.rfind) for cell in cells.keys() - doubtful if {*",."} & {*cell}}
    usual = {",", "."} if table.decimal_comma and len(set(doubtful.values())) == 1 else {"."}
    for cell, mark in doubtful.items():
        if mark not in (sure or usual):
            cause = (
                f"may mean {cell.replace(mark, '')}{unit} or a thousandth of that; write all "
                "numbers with a decimal point, and no mark between thousands"
            )
            raise table.fault(cells[cell], cell, cause)
