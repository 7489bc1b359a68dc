from pathlib import Path

import numpy as np

from crossemo.cross_corpus.normalisation import Moments
from crossemo.cross_corpus.selectors import SELECTORS, Candidates, keep_share
from crossemo.cross_corpus.svm import fit_svm
from crossemo.dimensions import CLASSES
from crossemo.job import Spec, run
from crossemo.seeds import generator
from crossemo.storage import read_columns, read_matrix, rows_of, write_columns


def main(spec: Spec, matrix: Path, ranking: Path, corpus: str, percent: int, model: Path) -> None:
    raw, ranked = read_matrix(matrix), read_columns(ranking)
    moments = Moments.of(raw.values)
    fits = []
    for dimension in spec["dimensions"]:
        own = ranked["dimension"] == dimension
        positive = ranked["label"][own] == CLASSES[dimension][1]
        # The share is no part of the seed, so random selections are nested too.
        candidates = Candidates(ranked["distance"][own], generator(spec["seed"], corpus, dimension))
        kept = keep_share(SELECTORS[spec["selector"]](candidates), positive, percent)
        features = moments.normalise(raw.values[rows_of(ranked["item"][own][kept], raw.items)])
        fits.append(fit_svm(features, positive[kept], spec["svm"]["c"]))
    weights, biases = map(np.array, zip(*fits, strict=True))
    columns = {"dimension": spec["dimensions"], "weights": weights, "bias": biases}
    write_columns(model, columns, spec | {"percent": percent})


if __name__ == "__main__":
    run(main)
