from pathlib import Path

from crossemo.export import read_csv
from crossemo.job import run
from crossemo.plotting import save_figure
from crossemo.scoring.charts import plot_experiments


def main(table: Path, files: list[Path]) -> None:
    save_figure(plot_experiments(read_csv(table)[1]), *files)


if __name__ == "__main__":
    run(main)
