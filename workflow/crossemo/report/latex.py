"""Tables as LaTeX with booktabs rules. Users' text stays text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from crossemo.report import vocabulary
from crossemo.report.layout import Entry, Layout
from crossemo.report.page import Shown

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
        "\N{NO-BREAK SPACE}": "~",
        '"': "''",
        vocabulary.RHO: r"$\rho$",
    }
)
# How a caption names its table's part of the rows.
PARTS = {
    "dimension": "for {word}",
    "experiment": "in the experiment {word}",
    "corpus": "in {word}",
    "training": "with the training {word}",
    "finding": "{word}",
}
UNSAID = ("task", "percent", "kind")
PREAMBLE = r"% Needs \usepackage{booktabs,graphicx,longtable}"
# A tabular cannot break across pages.
LINES_PER_PAGE = 45
MOST_INTERVALS_IN_LINE = 3
PROSE_CHARACTERS, PROSE_LINE = 40, 32
# By the letters that fit on a line.
SIZES = {80: "footnotesize", 92: "scriptsize"}
AT_MOST_LINE_WIDE = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


def latex_files(
    tables: Iterable[str], shown: Iterable[Shown], headlines: Mapping[str, Layout], folder: str
) -> dict[str, str]:
    """A file for each table of the page, in `folder`; and beside each CSV file, its first table."""
    files = dict.fromkeys(tables, "% This table has no rows.\n")
    named = [("", name, layout) for name, layout in headlines.items()]
    for one in shown:
        # The last tab is the one that the page opens with.
        ordered = (
            [x for own in reversed(one.tabs.values()) for x in own]
            if one.view.tabs
            else one.layouts
        )
        named += [(one.table, one.name, layout) for layout in ordered]
    led, taken = set(), Counter[str]()
    for table, view, layout in named:
        name = stem = re.sub(
            r"[^A-Za-z0-9_]+", "-", "-".join([view, *map(str, layout.part.values())])
        )
        # Some file systems ignore letter case.
        taken[stem.lower()] += 1
        name += f"--{taken[stem.lower()]}" * (taken[stem.lower()] > 1)
        files[f"{folder}/{name}"] = _file(layout, name)
        if table and table not in led:
            led.add(table)
            files[table] = (
                f"% The first of the tables of {table}.csv. All are in {folder}/.\n"
                + _file(layout, table)
            )
    return files


def _file(layout: Layout, label: str) -> str:
    return "\n".join([PREAMBLE, *_table(layout, rf"\label{{tab:{label}}}"), ""])


def _caption(layout: Layout) -> str:
    about = [
        PARTS.get(key, "{heading} {word}").format(
            heading=vocabulary.heading(key).lower(), word=word
        )
        for key, word in layout.part_words.items()
        if word and key not in UNSAID
    ]
    share = (
        [vocabulary.context("percent", layout.part["percent"])] if "percent" in layout.part else []
    )
    sentences = [f"{', '.join([layout.title, *about])}.", *share, layout.caption]
    return escape(" ".join(filter(None, sentences)).replace(" %", "\N{NO-BREAK SPACE}%"))


def escape(text: str) -> str:
    return text.translate(ESCAPES)


def _table(layout: Layout, label: str) -> list[str]:
    columns = list(zip(*layout.rows, strict=True))
    stacked = (
        sum(any(one.interval for one in column) for column in columns) > MOST_INTERVALS_IN_LINE
    )
    prose = [max(len(one.text) for one in column) > PROSE_CHARACTERS for column in columns]
    wrapped = rf"p{{{0.64 / max(sum(prose), 2):.2f}\linewidth}}"
    alignment = "".join(
        wrapped if long else "r" if numeric else "l"
        for numeric, long in zip(layout.numeric, prose, strict=True)
    )
    head = [r"\toprule", *_groups(layout), _line(list(map(escape, layout.headings))), r"\midrule"]
    body = [*(_line([_entry(one, stacked) for one in row]) for row in layout.rows), r"\bottomrule"]
    caption = rf"\caption{{{_caption(layout)}}}{label}"
    notes = [
        rf"\par{{\footnotesize {_raised(mark)} {escape(note)}\par}}" for mark, note in layout.notes
    ]
    if len(layout.rows) * (1 + stacked + any(prose)) > LINES_PER_PAGE and not stacked:
        # It cannot be scaled, so its type is chosen to fit.
        letters = sum(
            PROSE_LINE
            if long
            else 2 + max(len(heading), *(len(one.text + one.interval) for one in column))
            for heading, column, long in zip(layout.headings, columns, prose, strict=True)
        )
        size = next((size for most, size in SIZES.items() if letters <= most), "tiny")
        return [
            rf"{{\{size}\setlength{{\tabcolsep}}{{3pt}}\begin{{longtable}}{{{alignment}}}",
            *[rf"{caption} \\", *head, r"\endfirsthead", *head, r"\endhead", *body],
            *[r"\end{longtable}}", *notes],
        ]
    return [
        *[r"\begin{table}[htbp]", r"\centering", caption, r"\smallskip", AT_MOST_LINE_WIDE],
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
    text = escape(entry.text)
    if len(entry.text) > PROSE_CHARACTERS:
        text = re.sub(r"/|\\_", r"\g<0>\\allowbreak{}", text)
    text += _raised(entry.mark)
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
