"""A table or a question is declared once, and is then in the report."""

from pathlib import Path

import pandas as pd
import pytest

from crossemo.core.export import write_csv
from crossemo.pipeline.planning.stages import pair_scores
from crossemo.report import findings
from crossemo.report.layout import lay_out
from crossemo.report.reading import read_table
from crossemo.report.tables import SCORE_TABLES, TABLES
from crossemo.report.tables.sections import Section
from crossemo.report.tables.table import Table, View
from generated_results import text_of, write_without_figures
from planted import planted_study

VIEW = View("Items scored", "Counted.", "test", "count", Section(199, "Counts"), across="dimension")


def test_a_new_table_and_question_need_no_template(tmp_path, monkeypatch):
    table = Table(
        name="counts",
        columns="experiment dimension test count data",
        rows=lambda scores: (
            vars(cell) | {"dimension": cell.dimension, "count": cell.items, "data": "real"}
            for cell in scores.cells
        ),
        views={"counts": VIEW},
    )
    question = findings.Question(
        "How many?", "counts", lambda outcome: [f"{outcome.rows('counts')['count'].sum()} in all."]
    )
    monkeypatch.setitem(TABLES, table.name, table)
    monkeypatch.setattr(pair_scores, "SCORE_TABLES", [*SCORE_TABLES, table])
    monkeypatch.setattr(findings, "QUESTIONS", [*findings.QUESTIONS, question])
    page = write_without_figures(planted_study(tmp_path, "ab", one={}))
    assert "How many? 576 in all." in text_of(page, "findings")
    shown = text_of(page, "experiment-one")
    assert "Counts Items scored. Counted." in shown and "Arousal Valence a 144 144 b" in shown
    assert "a & 144 & 144" in Path(tmp_path, "results/tables/counts.tex").read_text()


def test_users_text_is_read_as_text_and_numbers_as_numbers(tmp_path):
    texts = ["007", "NA", "=1+1", "1e5", "nan", ""]
    rows = [
        {"speaker": "7", "own": text, "count": n or None, "p": 10.0**-n}
        for n, text in enumerate(texts)
    ]
    write_csv(tmp_path / "t.csv", rows, list(rows[0]))
    read = read_table(tmp_path / "t.csv")
    assert list(read["own"]) == texts and set(read["speaker"]) == {"7"}
    assert read["count"].sum() == 15 and read["p"].iloc[-1] == 1e-5
    assert read_table(tmp_path / "t.csv", ["count"])["count"].tolist() == ["", *"12345"]


def test_a_view_that_would_hide_a_row_is_refused():
    row = {"experiment": "x", "dimension": "arousal", "test": "a", "data": "real"}
    with pytest.raises(ValueError, match="duplicate"):
        lay_out(VIEW, pd.DataFrame([row | {"count": 1}, row | {"count": 2}]))
