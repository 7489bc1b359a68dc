"""Figures about a diagonal: confidence against accuracy, and predictions against ratings."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from crossemo.report.drawing import canvas
from crossemo.report.reading import Rows, first

PANEL_INCHES = 3.3, 3.3
# A corpus's line skips the points that rest on fewer answers.
FEWEST_ANSWERS = 5


def plot_calibration(rows: Rows) -> Figure:
    if not len(rows):
        return canvas.new_figure("No answer has a probability", False, (4, 0.5))
    title = f"Calibration, in experiment {first(rows)['experiment']}"
    figure, panels = canvas.panels_by("dimension", title, rows, PANEL_INCHES)
    for axes, _, bins in panels:
        gaps = (bins["confidence"] - bins["accuracy"]).abs() * bins["answers"]
        error = (gaps.groupby(bins["test"]).sum() / bins.groupby("test")["answers"].sum()).mean()
        axes.set_title(f"{axes.get_title()}: mean ECE {error:.1f} %")
        _draw(axes, bins, "confidence", "accuracy", (0, 100))
        axes.set(xlabel="Probability of the answer (%)", ylabel="Answers that are right (%)")
    canvas.add_legend(figure)
    return figure


def plot_ratings(rows: Rows) -> Figure:
    if not len(rows):
        return canvas.new_figure("No prediction has a score", False, (4, 0.5))
    title = f"Predictions against ratings, in experiment {first(rows)['experiment']}"
    figure, panels = canvas.panels_by("dimension", title, rows, PANEL_INCHES)
    for axes, _, spots in panels:
        counts = spots.groupby(["rating", "prediction"], as_index=False)["answers"].sum()
        areas = 60 * np.array(counts["answers"] / counts["answers"].max(), float)
        axes.scatter(counts["rating"], counts["prediction"], areas, canvas.GREY, linewidths=0)
        weighted = spots.assign(prediction=spots["prediction"] * spots["answers"])
        sums = weighted.groupby(["test", "rating"], as_index=False)[["prediction", "answers"]].sum()
        means = sums.assign(prediction=sums["prediction"] / sums["answers"])
        _draw(axes, means, "rating", "prediction", (0.8, 5.2))
        axes.set(xlabel="Rating", ylabel="Prediction; lines are means")
    canvas.add_legend(figure)
    return figure


def _draw(axes: Axes, rows: Rows, x: str, y: str, limits: tuple[float, float]) -> None:
    axes.plot(limits, limits, ":", color=canvas.INK, linewidth=0.8, label="Ideal")
    corpora = rows.groupby("test")
    for (_, points), style in zip(corpora, canvas.line_styles(corpora.groups), strict=True):
        points = points[points["answers"] >= FEWEST_ANSWERS]
        # A line without points would count as reaching the corner of the figure.
        axes.plot(points[x], points[y], clip_on=False, in_layout=False, **style)
    axes.set(xlim=limits, ylim=limits)
