"""What the rows of all score tables have in common."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from crossemo.export import Row, data_kind
from crossemo.scoring.cells import Cell
from crossemo.statistics.jackknife import Estimate

UA = ("ua", "ua_low", "ua_high")
TAIL = ("test_audio_used", "note", "data")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Iterable[Row]


def score_row(cells: Sequence[Cell], estimate: Estimate) -> Row:
    """A score, with the names of the first of the cells that it comes from."""
    names = ("experiment", "dimension", "percent", "train", "test", "training")
    return {name: getattr(cells[0], name) for name in names} | {
        "ua": estimate.value,
        "ua_low": estimate.low,
        "ua_high": estimate.high,
        "chance": sum(cell.chance for cell in cells) / len(cells),
        "test_audio_used": any(cell.test_audio_used for cell in cells),
        "note": estimate.note,
        "data": data_kind(any(cell.synthetic for cell in cells)),
    }
