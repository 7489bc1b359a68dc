from pathlib import Path

from crossemo.cross_corpus.heads import write_heads
from crossemo.cross_corpus.sources import read_emotions, read_sources
from crossemo.cross_corpus.training import Training
from crossemo.job import Spec, run


def main(
    spec: Spec,
    matrices: list[Path],
    labels: list[Path],
    rankings: list[Path],
    emotions: Path | None,
    model: Path,
) -> None:
    sources = read_sources(matrices, labels, rankings)
    write_heads(
        model, Training(sources, spec, spec["percent"], read_emotions(emotions)).heads(), spec
    )


if __name__ == "__main__":
    run(main)
