from pathlib import Path

import numpy as np

from crossemo.cross_corpus.normalisation import per_corpus
from crossemo.dimensions import CLASSES
from crossemo.job import Spec, run
from crossemo.storage import read_columns, read_matrix, read_settings, write_columns


def main(spec: Spec, models: list[Path], matrix: Path, predictions: Path) -> None:
    raw = read_matrix(matrix)
    features, count = per_corpus(raw.values), len(raw.items)
    parts = []
    for path in models:
        model, percent = read_columns(path), read_settings(path)["percent"]
        for dimension, weights, bias in zip(*model.values(), strict=True):
            scores = features @ weights.astype(np.float32) + np.float32(bias)
            parts.append(
                {
                    "item": np.array(raw.items, object),
                    "dimension": np.full(count, dimension, object),
                    "percent": np.full(count, percent),
                    "label": np.array(CLASSES[dimension], object)[(scores > 0).astype(int)],
                    "score": scores,
                }
            )
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    write_columns(predictions, columns, spec)


if __name__ == "__main__":
    run(main)
