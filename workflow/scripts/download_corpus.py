from pathlib import Path

from crossemo.corpora.download import download
from crossemo.job import run


def main(recipe: str, folder: Path) -> None:
    download(recipe, folder)


if __name__ == "__main__":
    run(main)
