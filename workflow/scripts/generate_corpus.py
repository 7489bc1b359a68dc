from pathlib import Path

from crossemo.demo.speech import generate
from crossemo.job import run


def main(recipe: str, folder: Path) -> None:
    generate(recipe, folder)


if __name__ == "__main__":
    run(main)
