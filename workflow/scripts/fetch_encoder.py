from pathlib import Path

from crossemo.atomic import write_text
from crossemo.features.encoders import fetch
from crossemo.job import Spec, run


def main(spec: Spec, loaded: Path) -> None:
    fetch(spec["settings"])
    write_text(loaded, f"{spec['settings']['revision']}\n")


if __name__ == "__main__":
    run(main)
