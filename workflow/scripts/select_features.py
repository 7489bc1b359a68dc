import logging
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from crossemo.errors import InputError
from crossemo.fusion.fisher import descriptors_in
from crossemo.fusion.joining import for_items, partly_rated, rated, stacked, where
from crossemo.fusion.perspectives import Rated, View
from crossemo.fusion.selection import Choice, choose_nested, choose_published, summary, view_of
from crossemo.fusion.vectors import read_vectors
from crossemo.job import Spec, run
from crossemo.seeds import generator
from crossemo.storage import read_columns, write_columns

logger = logging.getLogger("crossemo")


def main(
    spec: Spec,
    corpus: str,
    perspective: str,
    vectors: list[Path],
    folds: Path,
    training: Path,
    test_labels: Path | None,
    helper_labels: list[Path],
    selection: Path,
    derived: Path,
) -> None:
    first, known = read_vectors(vectors[0], corpus), read_columns(training)
    assigned = for_items(read_columns(folds), first.items)
    helpers = {path.stem: read_columns(path) for path in helper_labels}
    descriptors = descriptors_in(first.names)

    def view(target: Rated, dimension: str, helper: str, fold: int) -> View:
        other = None
        if helper:
            other = rated(read_vectors(vectors[fold], helper), helpers[helper], dimension)
        random = generator(spec["seed"], perspective, corpus, dimension, fold)
        return view_of(perspective, target, other, spec, random)

    def choices(dimension: str, helper: str) -> Iterator[tuple[int, Choice]]:
        percents = spec["percents"][corpus][dimension][perspective]
        if test_labels:
            target = rated(first, read_columns(test_labels), dimension)
            seen = view(target, dimension, helper, 0)
            yield from choose_published(target, seen, assigned["fold"], percents, spec).items()
            return
        for fold in np.unique(assigned["fold"]).tolist():
            own = read_vectors(vectors[fold], corpus)
            target = partly_rated(own, where(known, fold=fold), dimension)
            seen = view(target, dimension, helper, fold)
            groups = for_items(assigned, own.items)["group"]
            yield fold, choose_nested(target, seen, groups, percents, spec)

    rows, labels = [], []
    for dimension, helper in product(spec["dimensions"], helpers or [""]):
        task = f"corpus {corpus!r}, {dimension}, {perspective}" + (helper and f" from {helper!r}")
        try:
            for fold, choice in choices(dimension, helper):
                source, own = {"dimension": dimension, "helper": helper}, assigned["fold"] == fold
                rows.append(source | {"fold": fold} | summary(choice, len(descriptors)))
                if helper and choice.view.vectors is None:
                    items, values = assigned["item"][own], choice.view.labels[own]
                    labels.append(source | {"item": items, "label": values})
        except InputError as error:
            raise InputError(f"{task}: {error}") from None
        logger.info("%s: features selected", task)
    columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    write_columns(selection, columns, {"descriptors": descriptors, **spec})
    write_columns(derived, stacked(labels, ["dimension", "helper", "item", "label"]), spec)


if __name__ == "__main__":
    run(main)
