from pathlib import Path

from crossemo.atomic import write_text
from crossemo.export import read_csv
from crossemo.job import run
from crossemo.report.latex import latex
from crossemo.report.layout import lay_out
from crossemo.report.views import VIEWS


def main(tables: list[Path], files: list[Path]) -> None:
    sources = {table.stem: table for table in tables}
    for file in files:
        _, rows = read_csv(sources[file.stem])
        views = [view for view in VIEWS.values() if view.table == file.stem]
        write_text(file, latex([layout for view in views for layout in lay_out(view, rows)]))


if __name__ == "__main__":
    run(main)
