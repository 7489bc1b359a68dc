import json
from pathlib import Path

from crossemo.export import write_csv
from crossemo.fusion.tables import COLUMNS
from crossemo.job import run


def main(scores: list[Path], tables: list[Path]) -> None:
    experiments = [json.loads(path.read_bytes()) for path in scores]
    for path in tables:
        write_csv(path, [row for one in experiments for row in one[path.stem]], COLUMNS[path.stem])


if __name__ == "__main__":
    run(main)
