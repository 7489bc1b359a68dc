"""Tables as LaTeX with booktabs rules. Users' text stays text."""

from collections.abc import Iterator, Sequence

from crossemo.report import vocabulary
from crossemo.report.layout import Entry, Layout

ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[]*"}  # they would extend a \\
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        vocabulary.MINUS: "$-$",
        vocabulary.RHO: r"$\rho$",
    }
)
PREAMBLE = r"% Needs \usepackage{booktabs,graphicx,longtable}"
# A tabular cannot break across pages.
LINES_PER_PAGE = 45
MOST_INTERVALS_IN_LINE = 3
PROSE_CHARACTERS = 40
AT_MOST_LINE_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def latex(layouts: Sequence[Layout]) -> str:
    """A file to \\input, with a table for each layout."""
    return "\n\n".join([PREAMBLE, *("\n".join(_table(layout)) for layout in layouts)]) + "\n"


def escape(text: str) -> str:
    return text.translate(ESCAPES)


def _table(layout: Layout) -> list[str]:
    columns = list(zip(*layout.rows, strict=True))
    stacked = (
        sum(any(one.interval for one in column) for column in columns) > MOST_INTERVALS_IN_LINE
    )
    prose = [max(len(one.text) for one in column) > PROSE_CHARACTERS for column in columns]
    wrapped = rf"p{{{0.7 / max(sum(prose), 2):.2f}\linewidth}}"
    alignment = "".join(
        wrapped if long else "r" if numeric else "l"
        for numeric, long in zip(layout.numeric, prose, strict=True)
    )
    head = [r"\toprule", *_groups(layout), _line(list(map(escape, layout.headings))), r"\midrule"]
    body = [*(_line([_entry(one, stacked) for one in row]) for row in layout.rows), r"\bottomrule"]
    part = "; ".join(
        f"{vocabulary.heading(key)}: {word}" for key, word in layout.part_words.items()
    )
    caption = escape(
        " ".join(filter(None, [f"{layout.title}.", part and f"{part}.", layout.caption]))
    )
    notes = [
        rf"\par{{\footnotesize {_raised(mark)} {escape(note)}\par}}" for mark, note in layout.notes
    ]
    if len(layout.rows) * (1 + stacked + any(prose)) > LINES_PER_PAGE and not stacked:
        return [
            rf"{{\footnotesize\begin{{longtable}}{{{alignment}}}",
            *[rf"\caption{{{caption}}} \\", *head, r"\endfirsthead", *head, r"\endhead", *body],
            *[r"\end{longtable}}", *notes],
        ]
    return [
        *[r"\begin{table}[htbp]", r"\centering", rf"\caption{{{caption}}}", AT_MOST_LINE_WIDE],
        *[rf"\begin{{tabular}}{{{alignment}}}", *head, *body, r"\end{tabular}}"],
        *[*notes, r"\end{table}"],
    ]


def _groups(layout: Layout) -> Iterator[str]:
    if not layout.groups:
        return
    yield _line([rf"\multicolumn{{{span}}}{{c}}{{{escape(text)}}}" for text, span in layout.groups])
    first = 1
    for text, span in layout.groups:
        if text:
            yield rf"\cmidrule(lr){{{first}-{first + span - 1}}}"
        first += span


def _entry(entry: Entry, stacked: bool) -> str:
    text = escape(entry.text) + _raised(entry.mark)
    if not entry.interval:
        return text
    interval = rf"{{\scriptsize {escape(entry.interval)}}}"
    if stacked:
        return rf"\begin{{tabular}}[t]{{@{{}}r@{{}}}}{text}\\[-3pt]{interval}\end{{tabular}}"
    return f"{text} {interval}"


def _raised(mark: str) -> str:
    return mark and rf"\textsuperscript{{{mark}}}"


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
