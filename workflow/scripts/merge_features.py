from pathlib import Path

import numpy as np

from crossemo.features.merging import merge_shards
from crossemo.job import Spec, run
from crossemo.storage import Matrix, write_features, write_matrix


def main(spec: Spec, shards: list[Path], audio: Path, features: Path, matrix: Path) -> None:
    blocks = list(merge_shards(shards, audio, spec["name"]))
    write_features(features, blocks, spec)
    items = [item for block in blocks for item in block.items]
    values = np.concatenate([block.values for block in blocks])
    write_matrix(matrix, Matrix(items, blocks[0].names, values))


if __name__ == "__main__":
    run(main)
