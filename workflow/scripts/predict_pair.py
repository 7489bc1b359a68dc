from pathlib import Path

from crossemo.cross_corpus.decisions import write_predictions
from crossemo.cross_corpus.heads import read_heads
from crossemo.cross_corpus.prediction import Target
from crossemo.job import Spec, run
from crossemo.storage import read_columns, read_matrix, rows_of


def main(
    spec: Spec, models: list[Path], matrix: Path, speakers: Path | None, predictions: Path
) -> None:
    raw, voices = read_matrix(matrix), None
    if speakers:
        listed = read_columns(speakers)
        voices = listed["speaker"][rows_of(raw.items, listed["item"])]
    target = Target(raw.values, voices, spec["normalisation"], spec["adaptation"])
    decided, classes = {}, {}
    for path in models:
        for dimension, head in read_heads(path).items():
            decided[int(path.stem), dimension] = target.decide(head)
            classes[dimension] = head.classes
    write_predictions(predictions, raw.items, decided, classes, spec)


if __name__ == "__main__":
    run(main)
