from pathlib import Path

from crossemo.audio.clips import read_clips
from crossemo.features.extraction import extract_clips
from crossemo.job import Spec, run
from crossemo.storage import write_matrix


def main(spec: Spec, clips: Path, corpus: str, shard: int, features: Path) -> None:
    title = f"{spec['name']} of {corpus}, shard {shard}"
    matrix = extract_clips(spec["extractor"], spec["settings"], read_clips(clips, shard), title)
    write_matrix(features, matrix)


if __name__ == "__main__":
    run(main)
