"""Draws the figures of one experiment, or those of the whole study."""

import pkgutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

from crossemo.planning.jobs import Input, Job, Needs, Place
from crossemo.planning.study import Study
from crossemo.report.figures import FIGURES, FORMATS, LABELS, drawn_for
from crossemo.scripts import read_corpus


class PlotFigures(Job):
    # Empty for the figures of the whole study.
    experiment: str
    figures: list[str]
    tables: dict[str, Input]
    labels: dict[str, Input]
    place: ClassVar[Place] = "login"
    preload: ClassVar = ("matplotlib.figure",)

    def run(self, out: Path) -> None:
        from crossemo.report.drawing.canvas import save_figure
        from crossemo.report.reading import Outcome, read_tables
        from crossemo.storage import read_columns

        tables = read_tables({name: file.path for name, file in self.tables.items()})
        rows = Outcome(tables, {}, self.experiment).rows
        labels = {name: read_columns(file.path) for name, file in self.labels.items()}
        for name in self.figures:
            given = (labels if one == LABELS else rows(one) for one in FIGURES[name].takes)
            figure = pkgutil.resolve_name(FIGURES[name].function)(*given)
            save_figure(figure, *(out / f"{name}.{format}" for format in FORMATS))

    def needs(self, study: Study) -> Needs:
        return Needs(seconds=0.6 * len(self.figures), disk=0.3 * len(self.figures))

    def uses(self) -> list[str]:
        return [FIGURES[name].function.partition(":")[0] for name in self.figures]

    @property
    def files(self) -> list[str]:
        """As named below figures/."""
        return [
            str(Path(self.experiment, f"{name}.{one}")) for name in self.figures for one in FORMATS
        ]


def plan_all(study: Study, tables: Mapping[str, Input]) -> Iterator[PlotFigures]:
    for experiment in [*study.experiments, None]:
        settings = (
            experiment.settings
            if experiment
            else [one.settings for one in study.cross_corpus.values()]
        )
        if figures := drawn_for(settings):
            takes, name = (
                {one for figure in figures for one in FIGURES[figure].takes},
                experiment.name if experiment else "",
            )
            rated = experiment.corpora if experiment and LABELS in takes else ()
            job = PlotFigures(
                title=name or "all",
                experiment=name,
                figures=figures,
                tables={table: tables[table] for table in sorted(takes & tables.keys())},
                labels={corpus: read_corpus.labels(study, corpus) for corpus in rated},
            )
            yield study.add(job)
