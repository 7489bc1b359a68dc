import json
from pathlib import Path

from crossemo.atomic import write_text
from crossemo.cross_corpus.label_checks import shared_emotions
from crossemo.dimensions import EMOTION
from crossemo.job import run
from crossemo.storage import read_columns


def main(labels: list[Path], emotions: Path) -> None:
    shared = shared_emotions({path.stem: read_columns(path, [EMOTION])[EMOTION] for path in labels})
    write_text(emotions, json.dumps({"emotions": shared}))


if __name__ == "__main__":
    run(main)
