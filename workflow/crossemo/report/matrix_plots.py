"""Figures of matrices: train by test, and the confusions of emotion categories."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from crossemo.report.colours import colour, text_colour
from crossemo.report.plotting import GREY, INK, new_figure
from crossemo.report.reading import (
    Grid,
    Rows,
    any_synthetic,
    as_percent,
    by,
    grid,
    largest_share,
    measure_of,
    numbers,
    score_title,
    where,
)
from crossemo.scoring.systems import TRAININGS

MOST_SIDE_BY_SIDE = 12


def plot_pairs(pairs: Rows) -> Figure:
    experiment = pairs[0]["experiment"]
    shown = largest_share(pairs)
    grids = {dimension: grid(rows) for dimension, rows in by(shown, "dimension").items()}
    first = next(iter(grids.values()))
    small = len(first.tests) <= MOST_SIDE_BY_SIDE
    side = 0.4 if small else 0.25
    width, height = (
        max(side * len(first.tests), 1.8) + 1.8,
        max(side * len(first.trains), 0.8) + 1.3,
    )
    across, down = (len(grids), 1) if small else (1, len(grids))
    title = (
        f"{score_title(shown[0])} of experiment {experiment}, at a share of {shown[0]['percent']} %"
    )
    figure = new_figure(title, any_synthetic(shown), (max(width * across, 5), height * down + 0.3))
    panels = figure.subplots(down, across, squeeze=False).flat
    for axes, (dimension, matrix) in zip(panels, grids.items(), strict=True):
        _draw_grid(axes, matrix)
        axes.set(title=dimension.capitalize(), xlabel="Tested on", ylabel="Trained on")
        for row, train in enumerate(matrix.trains):
            if (train, train) in matrix.cells:
                corner = matrix.tests.index(train) - 0.5, row - 0.5
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=INK, zorder=3))
                axes.set_xlabel("Tested on (boxed: other speakers of the same corpus)")
    return figure


def plot_confusions(confusions: Rows) -> Figure:
    """Per cent of each true category's items, averaged over the test corpora."""
    trainings = by(confusions, "training")
    rows = trainings[next(training for training in TRAININGS if training in trainings)]
    names = sorted(by(rows, "predicted"))
    cells = {
        (truth, predicted): {"score": str(np.mean(numbers(part, "share")))}
        for truth in names
        for predicted, part in by(where(rows, truth=truth), "predicted").items()
    }
    side = 0.5 * len(names)
    title = f"Confusions (%) of experiment {rows[0]['experiment']}, mean over test corpora"
    figure = new_figure(title, any_synthetic(rows), (side + 3, side + 1.6))
    axes = figure.subplots()
    # With chance at zero the scale has one hue: a rare confusion is no fault.
    _draw_grid(axes, Grid(names, names, cells, -1e-9))
    axes.set(xlabel="Recognised as", ylabel="True category")
    return figure


def _draw_grid(axes: Axes, matrix: Grid) -> None:
    percent = measure_of(next(iter(matrix.cells.values()))).percent
    values = np.full((len(matrix.trains), len(matrix.tests)), np.nan)
    for (train, test), cell in matrix.cells.items():
        row, column = matrix.trains.index(train), matrix.tests.index(test)
        if not np.isnan(value := as_percent(cell)):
            values[row, column] = value
            ink = text_colour(value, matrix.chance)
            text = f"{value:.0f}" if percent else f"{value / 100:z.2f}"
            label = axes.text(column, row, text, ha="center", va="center", color=ink, size=8)
            label.set_in_layout(False)
    # An empty cell is as white as one at chance.
    axes.plot(*np.nonzero(np.isnan(values))[::-1], "_", color=GREY, markersize=5)
    colours = ListedColormap([colour(ua, matrix.chance) for ua in np.arange(0.25, 100, 0.5)])
    scale = ScalarMappable(Normalize(0, 100), colours)
    edges = (np.arange(length + 1) - 0.5 for length in values.shape[::-1])
    axes.pcolormesh(*edges, values, cmap=colours, vmin=0, vmax=100, edgecolor="white", linewidth=1)
    axes.invert_yaxis()
    axes.set_xticks(
        range(len(matrix.tests)), matrix.tests, rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(matrix.trains)), matrix.trains)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    bar = axes.figure.colorbar(scale, ax=axes, aspect=30, pad=0.02)
    ticks = {float(ua): f"{ua / (1 if percent else 100):g}" for ua in range(0, 101, 25)}
    if matrix.chance > 0:
        ticks = {ua: text for ua, text in ticks.items() if abs(ua - matrix.chance) > 10}
        ticks[matrix.chance] = "chance"
        bar.ax.axhline(matrix.chance, color=INK, linewidth=1)
    bar.set_ticks(list(ticks), labels=list(ticks.values()))
