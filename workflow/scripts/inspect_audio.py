from pathlib import Path

from crossemo.audio.clips import read_clips
from crossemo.audit.inspection import inspect_clips
from crossemo.job import run
from crossemo.storage import write_columns


def main(clips: list[Path], audio: Path) -> None:
    listed = {item: spans for listing in clips for item, spans in read_clips(listing).items()}
    write_columns(audio, inspect_clips(dict(sorted(listed.items()))))


if __name__ == "__main__":
    run(main)
