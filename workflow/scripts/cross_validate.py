from pathlib import Path

from crossemo.audit.duplicates import same_audio
from crossemo.cross_corpus.decisions import write_predictions
from crossemo.cross_corpus.sources import read_emotions, read_sources
from crossemo.cross_corpus.within import cross_validate
from crossemo.dimensions import CLASSES
from crossemo.job import Spec, run
from crossemo.storage import read_columns


def main(
    spec: Spec, matrix: Path, labels: Path, audio: Path, emotions: Path | None, predictions: Path
) -> None:
    [source], inspected = read_sources([matrix], [labels], []), read_columns(audio)
    categories = read_emotions(emotions)
    decided = cross_validate(source, same_audio(inspected, inspected), spec, categories)
    classes = {dimension: CLASSES.get(dimension, categories) for dimension in spec["dimensions"]}
    write_predictions(predictions, source.labels["item"].tolist(), decided, classes, spec)


if __name__ == "__main__":
    run(main)
