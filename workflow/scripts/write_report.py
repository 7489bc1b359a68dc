from pathlib import Path

from crossemo.atomic import write_text
from crossemo.export import read_csv
from crossemo.job import Spec, run
from crossemo.report.headline import headline, plain_text
from crossemo.report.page import Page, render


def main(spec: Spec, tables: list[Path], figures: list[Path], page: Path, summary: Path) -> None:
    rows = {table.stem: read_csv(table)[1] for table in tables}
    folder = page.parent / "figures"
    named = {file.relative_to(folder).with_suffix("").as_posix(): file for file in figures}
    write_text(page, render(spec, Page(rows, named)))
    write_text(summary, plain_text(headline(rows)))


if __name__ == "__main__":
    run(main)
