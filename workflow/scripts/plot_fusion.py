import json
from pathlib import Path

from crossemo.export import data_kind
from crossemo.fusion.figures import gains_figure, ratings_figure
from crossemo.fusion.joining import for_items
from crossemo.job import run
from crossemo.plotting import save_figure
from crossemo.storage import read_columns


def main(
    scores: Path, labels: list[Path], folds: list[Path], ratings: list[Path], gains: list[Path]
) -> None:
    rows = json.loads(scores.read_bytes())["fusion"]
    synthetic = rows[0]["data"] == data_kind(synthetic=True)
    corpora = {
        path.stem: for_items(read_columns(path), read_columns(used)["item"])
        for path, used in zip(labels, folds, strict=True)
    }
    save_figure(ratings_figure(corpora, synthetic), *ratings)
    save_figure(gains_figure(rows, rows[0]["protocol"], synthetic), *gains)


if __name__ == "__main__":
    run(main)
