"""The train-by-test matrices as the page shows them: text in coloured cells."""

from dataclasses import dataclass

from crossemo.report import vocabulary
from crossemo.report.colours import colour, text_colour
from crossemo.report.layout import Entry, entry, marks_for
from crossemo.report.reading import Rows, Text, any_synthetic, as_percent, grid, measure_of, number
from crossemo.scoring.systems import WITHIN
from crossemo.wording import counted

MOST_WITH_INTERVALS = 14
LONGEST_LEVEL_NAME = 10


@dataclass(frozen=True)
class HeatCell:
    entry: Entry
    title: str
    style: str
    kinds: str


@dataclass(frozen=True)
class HeatMap:
    dimension: str
    synthetic: bool
    tests: list[str]
    rows: dict[str, list[HeatCell | None]]
    chance: float
    scale: str
    notes: list[tuple[str, str]]
    compact: bool
    upright: bool
    highest: int


def heat_map(pairs: Rows) -> HeatMap:
    """From the rows of one experiment, dimension and share."""
    pairs = [row | {"note": _note(row)} for row in pairs]
    matrix, marks = grid(pairs), marks_for(pairs)
    compact = len(matrix.tests) > MOST_WITH_INTERVALS
    cells = {
        place: _cell(row, marks.get(row["note"], ""), compact)
        for place, row in matrix.cells.items()
    }
    steps = sorted({*range(0, 101, 5), matrix.chance})
    return HeatMap(
        dimension=pairs[0]["dimension"],
        synthetic=any_synthetic(pairs),
        tests=matrix.tests,
        rows={
            train: [cells.get((train, test)) for test in matrix.tests] for train in matrix.trains
        },
        chance=matrix.chance,
        scale=", ".join(f"{colour(ua, matrix.chance)} {ua:g}%" for ua in steps),
        notes=[(mark, note) for note, mark in marks.items()],
        highest=100 if measure_of(pairs[0]).percent else 1,
        compact=compact,
        upright=compact or max(map(len, matrix.tests)) > LONGEST_LEVEL_NAME,
    )


def _note(row: Text) -> str:
    leaks = int(row["leaks_left_out"])
    left_out = f"without {counted(leaks, 'item')} whose audio is in the training data"
    return "; ".join(filter(None, [row["note"], left_out if leaks else ""]))


def _cell(row: Text, mark: str, compact: bool) -> HeatCell:
    pair = f"Trained on {row['train']}, tested on {row['test']}"
    if not row["score"]:
        return HeatCell(Entry("n/a", mark=mark), f"{pair}: {row['note']}", "", "")
    ua, chance, measure = as_percent(row), number(row["chance"]), measure_of(row)
    clear = number(row["score_low"]) > chance or number(row["score_high"]) < chance
    interval = "\N{EN DASH}".join(vocabulary.bounds(row, "score", measure.decimals - 1))
    return HeatCell(
        Entry(entry(row, "score", measure.decimals - compact).text, interval, mark),
        "; ".join(filter(None, [f"{pair}: {vocabulary.score_phrase(row)}", row["note"]])),
        f"background:{colour(ua, chance)};color:{text_colour(ua, chance)}",
        " ".join(["clear"] * clear + ["within"] * (row["training"] == WITHIN)),
    )
