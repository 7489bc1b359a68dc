"""Draws the answers over time: a panel for each recording, with a lane for each speaker."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from crossemo.core.wording import printable
from crossemo.evaluation.tasks import Target
from crossemo.inference.destinations import writing
from crossemo.inference.prediction import Prediction
from crossemo.report.drawing.canvas import (
    COLOURS,
    INK,
    MARKERS,
    add_legend,
    new_figure,
    save_figure,
    wrapped,
)

MOST_LANES = 16


def save_timeline(path: Path, answers: Sequence[Prediction], target: Target, caption: str) -> None:
    """Of many lanes, those with the most answers are shown."""
    lanes: dict[tuple[str, str], list[Prediction]] = defaultdict(list)
    for answer in answers:
        lanes[answer.file, answer.lane] += [] if answer.error else [answer]
    fullest = sorted(lanes, key=lambda lane: -len(lanes[lane]))[:MOST_LANES]
    shown = [lane for lane in lanes if lane in fullest]
    part = f", in {len(shown)} of {len(lanes):,} lanes" * (len(shown) < len(lanes))
    size = (9, 1.3 + 1.4 * len(shown))
    figure = new_figure(f"{target.dimension.capitalize()} over time{part}\n{caption}", False, size)
    flags = sorted({row.flag for lane in shown for row in lanes[lane] if row.flag})
    markers = dict(zip(flags, cycle(MARKERS)))
    first: dict[str, Axes] = {}
    for axes, (file, lane) in zip(
        figure.subplots(len(shown), squeeze=False).flat, shown, strict=True
    ):
        if first.setdefault(file, axes) is not axes:
            axes.sharex(first[file])
        title = ": ".join(filter(None, [file, lane])) + " (no label)" * (not lanes[file, lane])
        axes.set_title(wrapped(printable(title), 90), loc="left")
        _draw(axes, lanes[file, lane], target, markers)
    for file, axes in first.items():
        ends = [row.end or 0 for lane in shown if lane[0] == file for row in lanes[lane]]
        axes.set_xlim(0, 1.01 * max(ends, default=1))
    for flag, marker in markers.items():
        figure.axes[-1].plot([], marker, color=INK, markersize=4, label=f"flag: {flag}")
    figure.axes[-1].set_xlabel("Seconds")
    if any(axes.get_legend_handles_labels()[0] for axes in figure.axes):
        add_legend(figure)
    with writing(path) as partial:
        save_figure(figure, partial)


def _draw(axes: Axes, rows: Sequence[Prediction], target: Target, markers: dict[str, str]) -> None:
    starts, ends = np.array([[row.start for row in rows], [row.end for row in rows]], float)
    low, high = (0, 1) if target.classes else (1, 5)
    if not target.classes:
        axes.hlines(np.array([row.score for row in rows], float), starts, ends, linewidth=3)
    below = np.zeros(len(rows))
    for name, colour in zip(target.classes if rows else (), cycle(COLOURS)):
        shares = np.array([row.probabilities[name] for row in rows])
        # Snapped to pixels, the short stretches of a long recording would vanish.
        style = {"align": "edge", "color": colour, "snap": False}
        axes.bar(starts, shares, ends - starts, below, label=name, **style)  # type: ignore[arg-type]
        below = below + shares
    for flag, marker in markers.items():
        middles = ((starts + ends) / 2)[[row.flag == flag for row in rows]]
        heights = np.full(len(middles), low + 1.1 * (high - low))
        axes.plot(middles, heights, marker, color=INK, markersize=4)
    axes.set(ylim=(low, low + 1.2 * (high - low)), yticks=np.linspace(low, high, 3))
    axes.set_ylabel("Probability" if target.classes else "Rating")
