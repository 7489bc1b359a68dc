from pathlib import Path

from crossemo.export import write_csv
from crossemo.job import Spec, run
from crossemo.scoring.study import read_cells, read_rankings, study_tables
from crossemo.scoring.truth import gather_truth
from crossemo.storage import read_columns


def main(spec: Spec, labels: list[Path], audio: list[Path], tables: list[Path]) -> None:
    truths = gather_truth(
        *({file.stem: read_columns(file) for file in files} for files in (labels, audio))
    )
    cells = list(read_cells(spec, list(map(Path, spec["predictions"])), truths))
    made = study_tables(spec, cells, read_rankings(spec, list(map(Path, spec["rankings"]))), truths)
    for path in tables:
        write_csv(path, made[path.stem].rows, made[path.stem].columns)


if __name__ == "__main__":
    run(main)
