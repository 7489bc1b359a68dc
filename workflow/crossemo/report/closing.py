"""What the driver does around a run: clear away what is out of date, and print the headline."""

import logging
from collections.abc import Callable, Iterable
from pathlib import Path

FOLDERS = (Path("results/tables"), Path("results/figures"))

logger = logging.getLogger(__name__)


def remove_leftovers(wanted: Iterable[str], made_by_a_rule: Callable[[str], bool]) -> None:
    """Delete the tables and figures of experiments that are gone, in all their formats.

    A file that no rule could have made is the user's, and stays.
    """
    kept = {Path(file).with_suffix("") for file in wanted}
    leftovers = [
        file
        for folder in FOLDERS
        for file in sorted(folder.rglob("*"))
        if file.is_file() and file.with_suffix("") not in kept and made_by_a_rule(_origin(file))
    ]
    for file in leftovers:
        file.unlink()
        if not any(file.parent.iterdir()):
            file.parent.rmdir()
    if leftovers:
        logger.warning(
            "crossemo: removed %d tables and figures that the config no longer has", len(leftovers)
        )


def _origin(file: Path) -> str:
    """The LaTeX rule names only this run's tables, so an earlier one is known by its CSV file."""
    return (file.with_suffix(".csv") if file.suffix == ".tex" else file).as_posix()


def print_summary(summary: Path, report: Path) -> None:
    print(f"\n{summary.read_text(encoding='utf-8')}\nReport: {report}")
