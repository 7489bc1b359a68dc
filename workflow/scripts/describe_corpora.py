from pathlib import Path

from crossemo.export import write_csv
from crossemo.job import Spec, run
from crossemo.scoring.corpora import COLUMNS, corpus_row
from crossemo.scoring.paper import published_corpora_table
from crossemo.storage import read_columns


def main(spec: Spec, labels: list[Path], audio: list[Path], tables: list[Path]) -> None:
    corpora, published = tables
    sounds = {path.stem: path for path in audio}
    rows = [
        corpus_row(
            path.stem,
            spec["corpora"][path.stem],
            read_columns(path),
            read_columns(sounds[path.stem], ["item", "problem", "seconds", "sample_rate"]),
        )
        for path in labels
    ]
    write_csv(corpora, rows, COLUMNS)
    beside = published_corpora_table(rows)
    write_csv(published, beside.rows, beside.columns)


if __name__ == "__main__":
    run(main)
