"""The paper's Figures 1 and 2, and the chart of all experiments."""

from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from crossemo.report.plotting import COLOURS, GREY, INK, MARKERS, new_figure
from crossemo.report.reading import (
    Rows,
    any_synthetic,
    by,
    number,
    numbers,
    p_phrase,
    score_title,
    where,
)
from crossemo.scoring.systems import CROSS_CORPUS, SINGLE, TRAINING_NAMES, WITHIN

# Where a point's name may go, in points from it, best first.
PLACES = [(side * 5, rise) for rise in (2, -9, 10, -17) for side in (1, -1)]


def plot_prototypicality(points: Rows, correlations: Rows) -> Figure:
    """Figure 1: each training corpus's distance of class centres, against its mean UA."""
    crowded = len(by(points, "corpus")) > len(COLOURS) + 4
    title = f"Prototypicality of the training corpus, in experiment {points[0]['experiment']}"
    figure, panels = _panels(title, points, (6, 5.5) if crowded else (4.3, 3.9))
    for axes, dimension, rows in panels:
        distances, scores = numbers(rows, "distance"), numbers(rows, "score")
        noise = numbers(rows, "noise_distance")
        axes.hlines(scores, noise, distances, color=GREY, linewidth=0.5, linestyle=":")
        axes.plot(noise, scores, "|", color=GREY, label="Distance if the classes did not differ")
        axes.errorbar(
            distances,
            scores,
            _errors(rows),
            fmt="o",
            linewidth=0.9,
            label="Corpus, with 95 % interval",
        )
        axes.margins(0.12)
        axes.set(
            xlabel="Distance between the class centres", ylabel="Mean UA on the other corpora (%)"
        )
        axes.set_xlim(0, 1.15 * max(*distances, *noise))
        for row in where(correlations, dimension=dimension):
            if row["spearman"]:
                rho = f"\N{GREEK SMALL LETTER RHO} = {number(row['spearman']):z.2f}"
                rho = rho.replace("-", "\N{MINUS SIGN}")
                axes.set_title(f"{axes.get_title()}: {rho}, {p_phrase(row['p'])}")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    figure.draw_without_rendering()
    for axes, _, rows in panels:
        _name_points(axes, rows)
    return figure


def plot_shares(training_corpora: Rows, experiments: Rows) -> Figure:
    """Figure 2: mean UA against the share of training items kept."""
    experiment = experiments[0]["experiment"]
    figure, panels = _panels(
        f"Share of the training items kept, in experiment {experiment}", experiments, (4.3, 4.2)
    )
    for axes, dimension, means in panels:
        corpora = by(where(training_corpora, dimension=dimension), "train")
        for (corpus, rows), colour, marker in zip(corpora.items(), cycle(COLOURS), cycle(MARKERS)):
            style = {"color": colour, "marker": marker, "markersize": 4, "label": corpus}
            if len(corpora) > len(COLOURS) + 4:
                style = {"color": GREY, "alpha": 0.5, "label": "One training corpus"}
            axes.plot(numbers(rows, "percent"), numbers(rows, "score"), linewidth=0.9, **style)  # type: ignore[arg-type]
        for training, line in zip((*CROSS_CORPUS, WITHIN), ("--", ":", "-", "-."), strict=True):
            if rows := where(means, training=training):
                label = "Mean" if training == SINGLE else TRAINING_NAMES[training].capitalize()
                axes.errorbar(
                    numbers(rows, "percent"),
                    numbers(rows, "score"),
                    _errors(rows),
                    color=INK,
                    linestyle=line,
                    linewidth=2.2,
                    elinewidth=1,
                    capsize=3,
                    zorder=3,
                    label=f"{label}, with 95 % interval",
                )
        axes.set(
            xlabel="Share kept (%)",
            ylabel=f"Mean {score_title(means[0])}",
            xticks=sorted(set(numbers(means, "percent"))),
        )
    handles, labels = figure.axes[0].get_legend_handles_labels()
    once = dict(zip(labels, handles, strict=True))
    figure.legend(
        once.values(), once, loc="outside lower center", ncols=min(2 * len(panels) + 1, 5)
    )
    return figure


def plot_experiments(experiments: Rows) -> Figure:
    """Each experiment's kinds of training, at its largest share."""
    largest = {
        name: max(numbers(rows, "percent")) for name, rows in by(experiments, "experiment").items()
    }
    shown = [
        row
        | {"name": f"{row['experiment']}, {TRAINING_NAMES[row['training']]}"}
        | {"dimension": row["dimension"] + " ratings" * (not row["classes"])}
        for row in experiments
        if number(row["percent"]) == largest[row["experiment"]]
    ]
    names = sorted(by(shown, "name"))
    figure, panels = _panels(
        "Experiments, with 95 % intervals", shown, (4.3, 1.4 + 0.26 * len(names))
    )
    for axes, _, rows in panels:
        places = [names.index(row["name"]) for row in rows]
        axes.errorbar(numbers(rows, "score"), places, xerr=_errors(rows), fmt="o", markersize=4)
        axes.axvline(number(rows[0]["chance"]), color=GREY, linestyle="--", linewidth=1)
        axes.set(
            xlabel=f"Mean {score_title(rows[0])}; dashed: chance", ylim=(len(names) - 0.5, -0.5)
        )
        axes.set_yticks(range(len(names)), names if axes is figure.axes[0] else [""] * len(names))
        axes.grid(axis="y", linewidth=0.3)
    return figure


def _panels(
    title: str, rows: Rows, size: tuple[float, float]
) -> tuple[Figure, list[tuple[Axes, str, Rows]]]:
    """A panel of this size for each dimension."""
    dimensions = by(rows, "dimension")
    figure = new_figure(title, any_synthetic(rows), (max(size[0] * len(dimensions), 6), size[1]))
    panels = figure.subplots(1, len(dimensions), squeeze=False).flat
    for axes, dimension in zip(figure.axes, dimensions, strict=True):
        axes.set_title(dimension.capitalize())
    return figure, list(zip(panels, dimensions, dimensions.values(), strict=True))


def _errors(rows: Rows) -> np.ndarray:
    return np.abs(
        np.array([numbers(rows, "score_low"), numbers(rows, "score_high")]) - numbers(rows, "score")
    )


def _name_points(axes: Axes, rows: Rows) -> None:
    """Put each name where it covers the fewest points and names."""
    scored = [row for row in rows if row["score"]]
    points = list(zip(numbers(scored, "distance"), numbers(scored, "score"), strict=True))
    taken = [Bbox([pixel - 5, pixel + 5]) for pixel in map(axes.transData.transform, points)]
    for row, point in zip(scored, points, strict=True):
        name = axes.annotate(row["corpus"], point, PLACES[0], textcoords="offset points", size=8)
        name.set_in_layout(False)
        boxes = {}
        for place in PLACES:
            name.set(position=place, ha="left" if place[0] > 0 else "right")
            boxes[place] = name.get_window_extent()
        outside = {
            place: box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1 for place, box in boxes.items()
        }
        best = min(boxes, key=lambda place: boxes[place].count_overlaps(taken) + 2 * outside[place])
        name.set(position=best, ha="left" if best[0] > 0 else "right")
        taken.append(boxes[best])
