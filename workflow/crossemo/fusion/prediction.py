"""Each system's predictions, from the sum of its perspectives' kernels."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from crossemo.fusion.joining import SELECTION, partly_rated, stacked, where
from crossemo.fusion.perspectives import MAIN, Rated
from crossemo.fusion.ranking import fused_kernel
from crossemo.fusion.settings import SvrSettings
from crossemo.fusion.svr import predict_held_out
from crossemo.fusion.systems import SYSTEMS
from crossemo.fusion.vectors import Vectors
from crossemo.storage import read_columns, write_columns


def write_systems(
    path: Path,
    corpus: str,
    spaces: Mapping[str, Vectors],
    training: Path,
    selections: Mapping[str, Path],
    svr: SvrSettings,
) -> None:
    """A row for each item, system, dimension and seed. `training` has the folds' ratings."""
    known, parts, keys = read_columns(training), [], ["seed", "fold", "dimension"]
    chosen = {
        n: read_columns(one / SELECTION, [*keys, "selected"]) for n, one in selections.items()
    }
    for seed, fold in sorted(
        set(zip(chosen[MAIN]["seed"].tolist(), chosen[MAIN]["fold"].tolist(), strict=True))
    ):
        vectors = {kind: one.of(seed, fold, corpus) for kind, one in spaces.items()}
        for dimension in dict.fromkeys(chosen[MAIN]["dimension"]):
            run = {"seed": seed, "fold": fold, "dimension": dimension}
            selected = {name: where(one, **run)["selected"] for name, one in chosen.items()}
            for name, system in SYSTEMS.items():
                target = partly_rated(
                    own := vectors[system.mixture], where(known, fold=fold), dimension
                )
                masks = [selected[one] for one in system.perspectives]
                predicted = predict_withheld(target, masks, system.averaged, svr.model_dump())
                items = np.array(own.items, object)[np.isnan(target.ratings)]
                parts.append(run | {"system": name, "item": items, "prediction": predicted})
    write_columns(path, stacked(parts, list(parts[0])))


def feature_weights(masks: Sequence[np.ndarray], averaged: bool) -> np.ndarray:
    """Each perspective brings a row of selected features per helper; those are averaged."""
    weights = np.sum([rows.mean(axis=0) for rows in masks], axis=0)
    return np.asarray(weights / len(masks) if averaged else weights)


def predict_withheld(
    target: Rated, masks: Sequence[np.ndarray], averaged: bool, svr: Mapping[str, float]
) -> np.ndarray:
    """Predict the items whose rating is withheld. Without perspectives, every feature counts."""
    weights = feature_weights(masks, averaged) if masks else np.ones(target.vectors.shape[1])
    kernel = fused_kernel(target.vectors, weights)
    return predict_held_out(kernel, target.ratings, np.isnan(target.ratings), **svr)
