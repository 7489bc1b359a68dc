"""How a CSV table is shown to a reader, on the page and in LaTeX."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class View:
    """Column names are separated by spaces. A value brings its `_low` and `_high` along."""

    table: str
    title: str
    caption: str
    keys: str  # name a row
    values: str
    across: str = ""  # their values stand side by side
    split: str = "experiment"  # each of their values gets its own table
    only: Mapping[str, str] = field(default_factory=dict)
    decimals: int = 1
    turned: bool = False  # the values run down the page, under a view's two keys


INTERVALS = "Brackets hold 95 % intervals from resampling speakers or groups."
