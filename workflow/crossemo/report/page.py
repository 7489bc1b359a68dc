"""results/report.html: one file, with no script and nothing to fetch."""

import base64
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2
import yaml
from markupsafe import Markup, escape

from crossemo.report import vocabulary
from crossemo.report.audit import audit_findings, audit_summaries
from crossemo.report.findings import best_experiment, experiment_findings
from crossemo.report.fusion_findings import fusion_findings
from crossemo.report.headline import Tables, headline
from crossemo.report.heat_maps import HeatMap, heat_map
from crossemo.report.layout import Layout, lay_out
from crossemo.report.methods import methods, sources
from crossemo.report.reading import Rows, by, where
from crossemo.scoring.systems import DEFAULT_EXPERIMENT
from crossemo.tables import VIEWS
from crossemo.wording import counted

TEMPLATES = Path(__file__).parent / "templates"
MOST_ROWS = 200
# With more experiments, only the first of each study is shown unfolded and opens the page.
MOST_UNFOLDED = 3


@dataclass(frozen=True)
class Page:
    """What the templates look things up in. Figures are SVG files, named as below figures/."""

    tables: Tables
    figures: Mapping[str, Path]

    @cached_property
    def laid_out(self) -> dict[str, list[Layout]]:
        return {name: lay_out(view, self.rows(table)) for name, (table, view) in VIEWS.items()}

    def of_table(self, table: str) -> list[Layout]:
        return [one for name in VIEWS if VIEWS[name][0] == table for one in self.laid_out[name]]

    def rows(self, table: str, **wanted: str) -> Rows:
        return where(self.tables.get(table, ()), **wanted)

    def layouts(self, view: str, wanted: Mapping[str, str]) -> list[Layout]:
        return [one for one in self.laid_out[view] if wanted.items() <= one.part.items()]

    def about(self, layout: Layout, wanted: Mapping[str, str]) -> str:
        return ", ".join(
            vocabulary.label(*named) for named in layout.part.items() if named[0] not in wanted
        )

    def heat_maps(self, experiment: str) -> dict[str, list[HeatMap]]:
        shares = by(self.rows("pairs", experiment=experiment), "percent")
        return {
            percent: [heat_map(rows) for rows in by(shares[percent], "dimension").values()]
            for percent in sorted(shares, key=int)
        }

    def image(self, figure: str) -> str:
        return (
            "data:image/svg+xml;base64,"
            + base64.b64encode(self.figures[figure].read_bytes()).decode()
        )


def render(spec: Mapping[str, Any], page: Page) -> str:
    given, tables = spec["config"]["experiments"], page.tables
    order = sorted(given, key=lambda name: (given[name]["study"], name != DEFAULT_EXPERIMENT, name))
    experiments = {name: given[name] for name in order}
    first_of_study = {given[name]["study"]: name for name in reversed(order)}.values()
    general = {
        "Which experiment did best?": list(best_experiment(tables)),
        "What should be looked at?": audit_findings(tables),
    }
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    return environment.get_template("report.html").render(
        page=page,
        views=VIEWS,
        most_rows=MOST_ROWS,
        experiments=experiments,
        leading=[name for name in order if len(order) <= MOST_UNFOLDED or name in first_of_study],
        scope=_scope(tables["corpora"], len(order)),
        synthetic=_synthetic(tables["corpora"]),
        findings={
            name: fusion_findings(name, tables)
            if settings["study"] == "fusion"
            else experiment_findings(name, settings, tables)
            for name, settings in experiments.items()
        },
        general_findings={question: answer for question, answer in general.items() if answer},
        headline=headline(tables),
        audit=audit_summaries(tables),
        methods=methods(spec, experiments, tables),
        sources=sources(spec),
        versions=spec["versions"],
        config=yaml.safe_dump(spec["config"], allow_unicode=True, default_flow_style=None),
    )


def _prose(sentence: str) -> Markup:
    """Sets names apart, and keeps numbers on a line with their units."""
    glued = re.sub(r" (?=[%=])|(?<==) ", "\N{NO-BREAK SPACE}", sentence)
    return Markup(re.sub(r"`([^`]*)`", r'<i class="name">\1</i>', str(escape(glued))))


def _scope(corpora: Rows, experiments: int) -> str:
    items, minutes = (sum(float(row[one] or 0) for row in corpora) for one in ("items", "minutes"))
    length = f"{minutes / 60:.1f} hours" if minutes >= 120 else f"{minutes:.1f} minutes"
    studied = (
        f"{counted(experiments, 'experiment')} on {counted(len(corpora), 'corpus', 'corpora')}"
    )
    return f"{studied}: {items:,.0f} items" + (f", {length} of audio." if minutes else ".")


def _synthetic(corpora: Rows) -> str:
    names = [vocabulary.named(row["corpus"]) for row in where(corpora, data="synthetic")]
    return "every corpus" if len(names) == len(corpora) else vocabulary.listed(names)
