"""A fitted linear classifier, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from crossemo.cross_corpus.normalisation import BLOCK_ROWS, Moments
from crossemo.storage import read_columns, read_settings, write_columns


@dataclass(frozen=True)
class Head:
    """Linear outputs on normalised features. Several, such as quadrants, may share a class."""

    classes: list[str]
    # Each output's place in `classes`.
    class_of_output: list[int]
    weights: np.ndarray
    bias: np.ndarray
    # Of the raw training features, for a clip that comes without a corpus to normalise it by.
    moments: Moments
    # What the learner chose inside the training corpora.
    chosen: dict[str, float]

    def outputs(self, features: np.ndarray) -> np.ndarray:
        return np.asarray(features @ self.weights.T.astype(np.float32) + self.bias)

    def outputs_of_raw(self, values: np.ndarray) -> np.ndarray:
        """The outputs under the training data's own moments, which are folded into the weights."""
        deviation = self.moments.deviation
        folded = np.divide(self.weights, deviation, out=0 * self.weights, where=deviation > 0)
        blocks = np.split(values, range(BLOCK_ROWS, len(values), BLOCK_ROWS))
        products = np.concatenate([block @ folded.T for block in blocks])
        return np.asarray(products + (self.bias - folded @ self.moments.mean))

    def evidence(self, outputs: np.ndarray) -> np.ndarray:
        """A column per class: the log of the mean exponential of its outputs."""
        owners, logits = np.array(self.class_of_output), outputs * self.chosen.get("sharpness", 1)
        return np.stack(
            [
                np.logaddexp.reduce(logits[:, owners == place], axis=1)
                - np.log(np.sum(owners == place))
                for place in range(len(self.classes))
            ],
            axis=1,
        )

    @property
    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("classes", "class_of_output", "chosen")}

    @property
    def array(self) -> np.ndarray:
        """A row per output, then the moments. The last column holds the biases."""
        rows = np.vstack([self.weights, self.moments.mean, self.moments.deviation])
        return np.column_stack([rows, [*self.bias, 0, 0]])


def head_from(facts: Mapping[str, Any], array: np.ndarray) -> Head:
    moments = Moments(array[-2, :-1], array[-1, :-1])
    return Head(weights=array[:-2, :-1], bias=array[:-2, -1], moments=moments, **facts)


def write_heads(path: Path, heads: Mapping[str, Head], settings: Mapping[str, Any]) -> None:
    """Store a head per dimension."""
    arrays = [head.array for head in heads.values()]
    dimensions: Sequence[str] = np.repeat(list(heads), [len(array) for array in arrays]).tolist()
    facts = {dimension: head.facts for dimension, head in heads.items()}
    columns = {"dimension": dimensions, "values": np.concatenate(arrays)}
    write_columns(path, columns, {**settings, "heads": facts})


def read_heads(path: Path) -> dict[str, Head]:
    stored = read_columns(path)
    return {
        dimension: head_from(facts, stored["values"][stored["dimension"] == dimension])
        for dimension, facts in read_settings(path)["heads"].items()
    }
