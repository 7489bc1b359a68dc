from pathlib import Path

from crossemo.cross_corpus.advice_table import COLUMNS, advice_rows
from crossemo.export import write_csv
from crossemo.job import Spec, run
from crossemo.scoring.truth import gather_truth
from crossemo.storage import read_columns


def main(spec: Spec, labels: list[Path], audio: list[Path], table: Path) -> None:
    truths = gather_truth(
        *({file.stem: read_columns(file) for file in files} for files in (labels, audio))
    )
    rows = [
        row
        for name, experiment in spec["experiments"].items()
        for row in advice_rows(name, experiment, truths)
    ]
    write_csv(table, rows, COLUMNS)


if __name__ == "__main__":
    run(main)
