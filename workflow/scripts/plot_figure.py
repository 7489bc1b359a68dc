from pathlib import Path

from crossemo.export import read_csv
from crossemo.job import run
from crossemo.plotting import save_figure
from crossemo.scoring.charts import plot_prototypicality, plot_shares
from crossemo.scoring.heat_maps import plot_confusions, plot_pairs
from crossemo.scoring.reading import where

PLOTS = {
    "pairs": plot_pairs,
    "prototypicality": plot_prototypicality,
    "shares": plot_shares,
    "confusions": plot_confusions,
}


def main(experiment: str, figure: str, tables: list[Path], files: list[Path]) -> None:
    rows = (where(read_csv(table)[1], experiment=experiment) for table in tables)
    save_figure(PLOTS[figure](experiment, *rows), *files)  # type: ignore[operator]


if __name__ == "__main__":
    run(main)
