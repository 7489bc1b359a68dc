from itertools import islice
from pathlib import Path

import numpy as np

from crossemo.fusion.joining import partly_rated, stacked, where
from crossemo.fusion.prediction import predict_withheld
from crossemo.fusion.systems import SYSTEMS
from crossemo.fusion.vectors import read_vectors
from crossemo.job import Spec, run
from crossemo.storage import read_columns, write_columns


def main(
    spec: Spec,
    system: str,
    vectors: list[Path],
    training: list[Path],
    selections: list[Path],
    predictions: Path,
) -> None:
    parts, remaining = [], iter(vectors)
    for path in training:
        corpus, known = path.stem, read_columns(path)
        by_fold = list(islice(remaining, spec["folds"][corpus]))
        chosen = [read_columns(file) for file in selections if file.parent.name == corpus]
        for fold in np.unique(known["fold"]).tolist():
            own = read_vectors(by_fold[fold], corpus)
            for dimension in spec["dimensions"]:
                target = partly_rated(own, where(known, fold=fold), dimension)
                masks = [where(one, dimension=dimension, fold=fold)["selected"] for one in chosen]
                predicted = predict_withheld(target, masks, SYSTEMS[system].averaged, spec["svr"])
                items = np.array(own.items, object)[np.isnan(target.ratings)]
                parts.append(
                    {"corpus": corpus, "item": items, "dimension": dimension, "fold": fold}
                    | {"prediction": predicted, "protocol": spec["protocol"]}
                )
    write_columns(predictions, stacked(parts, list(parts[0])), spec)


if __name__ == "__main__":
    run(main)
