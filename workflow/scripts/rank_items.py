from pathlib import Path

import numpy as np

from crossemo.cross_corpus.normalisation import per_corpus
from crossemo.cross_corpus.prototypicality import (
    class_centres,
    corpus_prototypicality,
    instance_prototypicality,
    noise_distance,
)
from crossemo.dimensions import CLASSES, class_column
from crossemo.errors import InputError
from crossemo.job import Spec, run
from crossemo.storage import read_columns, read_matrix, rows_of, write_columns


def main(spec: Spec, matrix: Path, labels: Path, corpus: str, ranking: Path) -> None:
    raw, labelled = read_matrix(matrix), read_columns(labels)
    features, items = per_corpus(raw.values), np.array(raw.items, object)
    label_rows = rows_of(items, labelled["item"])
    parts, summary = [], {}
    for dimension in filter(CLASSES.__contains__, spec["dimensions"]):
        classes = labelled[class_column(dimension)][label_rows]
        known = np.isin(classes, CLASSES[dimension])
        positive = classes[known] == CLASSES[dimension][1]
        negatives, positives = int((~positive).sum()), int(positive.sum())
        if not (negatives and positives):
            raise InputError(f"the usable items of corpus {corpus!r} have one class of {dimension}")
        rows = features if known.all() else features[known]
        centres = class_centres(rows, positive)
        parts.append(
            {
                "dimension": np.full(len(rows), dimension, object),
                "item": items[known],
                "label": classes[known],
                "distance": instance_prototypicality(rows, positive, centres),
            }
        )
        summary[dimension] = {
            "negative": negatives,
            "positive": positives,
            "distance": corpus_prototypicality(centres),
            "noise_distance": noise_distance(rows.shape[1], negatives, positives),
        }
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    write_columns(ranking, columns, summary)


if __name__ == "__main__":
    run(main)
