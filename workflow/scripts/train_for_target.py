from pathlib import Path

from crossemo.cross_corpus.heads import write_heads
from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.selectors import target_sample
from crossemo.cross_corpus.sources import read_emotions, read_sources
from crossemo.cross_corpus.training import Training
from crossemo.job import Spec, run
from crossemo.storage import read_matrix


def main(
    spec: Spec,
    matrices: list[Path],
    labels: list[Path],
    rankings: list[Path],
    emotions: Path | None,
    target: Path | None,
    percent: int,
    model: Path,
) -> None:
    sources, sample = read_sources(matrices, labels, rankings), None
    if target:
        values = read_matrix(target).values
        sample = target_sample(values, Moments.of(values))
        del values
    heads = Training(sources, spec, percent, read_emotions(emotions), sample).heads()
    write_heads(model, heads, spec | {"percent": percent})


if __name__ == "__main__":
    run(main)
