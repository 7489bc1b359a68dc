"""One row per experiment and dimension: the table that opens the report and ends a run."""

from collections.abc import Mapping

from crossemo.report import vocabulary
from crossemo.report.layout import SYNTHETIC, Entry, Layout, entry, marks_for
from crossemo.report.reading import Rows, Text, any_synthetic, measure_of, score_title, where
from crossemo.tables.table import INTERVALS

Tables = Mapping[str, Rows]


def headline(tables: Tables) -> Layout:
    crossing = where(tables.get("experiments", ()), headline="yes")
    fused = where(tables.get("fusion", ()), role="headline")
    marks = marks_for([*crossing, *fused])
    rows = []
    for row in crossing:
        system = f"{row['features']}, {vocabulary.label('training', row['training'])}"
        rows.append(
            _row(
                row,
                entry(row, "score", measure_of(row).decimals, marks.get(row["note"], "")),
                f"mean {score_title(row)}",
                f"{system}, {row['percent']} %" if row["features"] else system.removeprefix(", "),
            )
        )
    for row in fused:
        system = f"{row['system']} on {row['corpus']}, {row['protocol']}"
        rows.append(
            _row(row, entry(row, "spearman", 3, marks.get(row["note"], "")), "Spearman", system)
        )
    return Layout(
        title="Headline scores",
        caption=f"{SYNTHETIC * any_synthetic([*crossing, *fused])} {INTERVALS}".strip(),
        headings=["Experiment", "Dimension", "Score", "Measure", "System"],
        numeric=[False, False, True, False, False],
        rows=rows,
        keys=2,
        notes=[(mark, note) for note, mark in marks.items()],
    )


def plain_text(layout: Layout) -> str:
    """For a terminal."""
    lines = [layout.headings] + [
        [
            " ".join(filter(None, [one.text, one.interval, one.mark and f"({one.mark})"]))
            for one in row
        ]
        for row in layout.rows
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
    notes = [f"({mark}) {note}" if mark else note for mark, note in layout.notes]
    return "\n".join([*table, "", layout.caption, *notes, ""]).replace(vocabulary.MINUS, "-")


def _row(row: Text, score: Entry, measure: str, system: str) -> list[Entry]:
    return [Entry(row["experiment"]), Entry(row["dimension"]), score, Entry(measure), Entry(system)]
