"""Tables for people: CSV and LaTeX. Users' text stays text in both."""

import csv
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from crossemo.atomic import replacing, write_text

DECIMALS = 4
Row = dict[str, Any]

# A spreadsheet runs a cell that opens like this, unless an apostrophe comes first.
FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")
NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")
LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # they would extend a \\
    | dict.fromkeys(map(chr, range(32)), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "\N{MINUS SIGN}": "$-$",
        "\N{GREEK SMALL LETTER RHO}": r"$\rho$",
        "\N{LESS-THAN OR EQUAL TO}": r"$\leq$",
        "\N{GREATER-THAN OR EQUAL TO}": r"$\geq$",
    }
)
# More rows than this do not fit a page, and a tabular cannot break.
ROWS_PER_PAGE = 45


def data_kind(synthetic: bool) -> str:
    """The value of the `data` column, which every table has."""
    return "synthetic" if synthetic else "real"


def cell(value: Any) -> str:
    """A value as text: None and NaN are empty, and numbers have a fixed rounding."""
    if isinstance(value, bool) or type(value).__name__ == "bool":  # NumPy's has the same name
        return "yes" if value else "no"
    if isinstance(value, Integral) or not isinstance(value, Real):
        return "" if value is None else str(value)
    number = float(value)
    if math.isnan(number):
        return ""
    # A small p keeps two digits; rounding error, which differs between machines, keeps none.
    if 1e-12 <= abs(number) < 10**-DECIMALS:
        return f"{number:.1e}"
    return f"{number:z.{DECIMALS}f}"


def write_csv(path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_guarded, columns))
        writer.writerows([_guarded(cell(row[column])) for column in columns] for row in rows)


def read_csv(path: Path) -> tuple[list[str], list[dict[str, str]]]:
    """The columns and rows of a table that `write_csv` wrote, as text."""
    with path.open(encoding="utf-8", newline="") as file:
        columns, *rows = ([_unguarded(text) for text in row] for row in csv.reader(file))
    return columns, [dict(zip(columns, row, strict=True)) for row in rows]


def write_latex(
    path: Path, rows: Iterable[Mapping[str, Any]], columns: Sequence[str], caption: str = ""
) -> None:
    """Write a booktabs table to \\input; one longer than a page is a longtable."""
    cells = [[cell(row[column]) for column in columns] for row in rows]
    alignment = "".join(
        "r"
        if all(not row[i] or NUMBER.match(row[i].lstrip("+\N{MINUS SIGN}")) for row in cells)
        else "l"
        for i in range(len(columns))
    )
    head = [r"\toprule", _latex_row(columns), r"\midrule"]
    body = [*map(_latex_row, cells), r"\bottomrule"]
    title = rf"\caption{{{caption.translate(LATEX_ESCAPES)}}}"
    if len(cells) > ROWS_PER_PAGE:
        lines = [
            r"% Needs \usepackage{booktabs,longtable}",
            rf"\begin{{longtable}}{{{alignment}}}",
            *[title + r" \\", *head, r"\endfirsthead", *head, r"\endhead", *body],
            r"\end{longtable}",
        ]
    else:
        lines = [
            r"% Needs \usepackage{booktabs}",
            *[r"\begin{table}", r"\centering", title],
            *[rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\end{tabular}"],
            r"\end{table}",
        ]
    write_text(path, "\n".join(lines) + "\n")


def _latex_row(cells: Iterable[str]) -> str:
    signed = (
        "\N{MINUS SIGN}" + c[1:] if c[:1] == "-" and NUMBER.fullmatch(c) else c for c in cells
    )
    return " & ".join(text.translate(LATEX_ESCAPES) for text in signed) + r" \\"


def _guarded(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\r", "\n")  # a bare return would go unquoted
    return "'" + text if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and FORMULA.match(text) else text
