from pathlib import Path

from crossemo.cross_corpus.decisions import read_predictions, vote, write_predictions
from crossemo.job import Spec, run


def main(spec: Spec, members: list[Path], predictions: Path) -> None:
    items, decided, classes = read_predictions(members[0])
    cast = [read_predictions(path, items)[1] for path in members]
    voted = {key: vote([one[key] for one in cast], len(classes[key[1]])) for key in decided}
    write_predictions(predictions, items, voted, classes, spec)


if __name__ == "__main__":
    run(main)
