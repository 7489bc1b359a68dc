from pathlib import Path

from crossemo.features.merging import merge_shards
from crossemo.job import Spec, run
from crossemo.storage import write_features


def main(spec: Spec, shards: list[Path], audio: Path, features: Path) -> None:
    write_features(features, merge_shards(shards, audio, spec["name"]), spec)


if __name__ == "__main__":
    run(main)
