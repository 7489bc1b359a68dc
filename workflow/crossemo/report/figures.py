"""Every figure: what draws it, from which tables, and for which experiments."""

from collections.abc import Callable
from typing import Any, NamedTuple

from crossemo.cross_corpus.directions import directions
from crossemo.dimensions import CLASSES, EMOTION
from crossemo.scoring.systems import SINGLE
from crossemo.tasks import CLASSIFICATION

FORMATS = ("pdf", "svg", "png")
# In place of a table's name: the label tables of the experiment's corpora.
LABELS = "labels"
WHOLE_STUDY = ""


class Figure(NamedTuple):
    """`draw` is named and not imported, since the planner must not wait for matplotlib."""

    study: str
    draw: str
    takes: tuple[str, ...]
    # From the experiment's settings or, for the whole study, from those of all cross-corpus ones.
    wanted: Callable[[Any], bool] = lambda settings: True


def _is_ranked(settings: Any) -> bool:
    binary = settings.task == CLASSIFICATION.name and CLASSES.keys() & settings.dimensions
    return bool(binary) and any(one.training == SINGLE for one in directions(settings))


FIGURES = {
    "pairs": Figure("cross_corpus", "crossemo.report.matrix_plots:plot_pairs", ("pairs",)),
    "prototypicality": Figure(
        "cross_corpus",
        "crossemo.report.charts:plot_prototypicality",
        ("prototypicality", "correlations"),
        _is_ranked,
    ),
    "shares": Figure(
        "cross_corpus",
        "crossemo.report.charts:plot_shares",
        ("training_corpora", "experiments"),
        lambda settings: len(settings.percents) > 1 and not settings.predictions,
    ),
    "confusions": Figure(
        "cross_corpus",
        "crossemo.report.matrix_plots:plot_confusions",
        ("confusions",),
        lambda settings: EMOTION in settings.dimensions,
    ),
    "fusion_ratings": Figure(
        "fusion", "crossemo.report.fusion_plots:plot_ratings", (LABELS, "fusion")
    ),
    "fusion_gains": Figure("fusion", "crossemo.report.fusion_plots:plot_gains", ("fusion",)),
    "experiments": Figure(
        WHOLE_STUDY,
        "crossemo.report.charts:plot_experiments",
        ("experiments",),
        lambda experiments: len(experiments) > 1,
    ),
}


def drawn_for(settings: Any) -> list[str]:
    study = getattr(settings, "study", WHOLE_STUDY)
    return [name for name, one in FIGURES.items() if one.study == study and one.wanted(settings)]
