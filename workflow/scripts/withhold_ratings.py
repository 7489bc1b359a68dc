from pathlib import Path

import numpy as np

from crossemo.fusion.checks import check_folds, check_neighbours, check_ratings
from crossemo.fusion.joining import for_items, take
from crossemo.job import Spec, run
from crossemo.storage import read_columns, write_columns


def main(spec: Spec, corpus: str, labels: Path, folds: Path, training: Path) -> None:
    assigned = read_columns(folds)
    table = for_items(
        read_columns(labels, ["item", "group", *spec["dimensions"]]), assigned["item"]
    )
    check_folds(corpus, list(table["group"]), list(assigned["fold"]), spec["inner_search"])
    check_neighbours(corpus, len(table["item"]), spec["neighbours"])
    for dimension in spec["dimensions"]:
        check_ratings(corpus, table, dimension, list(assigned["fold"]))
    used = np.unique(assigned["fold"])
    fold, rows = np.nonzero(used[:, None] != assigned["fold"])
    write_columns(training, {"fold": used[fold], **take(table, rows)})


if __name__ == "__main__":
    run(main)
