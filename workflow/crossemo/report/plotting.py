"""The look of every figure, and files whose bytes depend on the figure alone."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from crossemo.atomic import replacing

# Okabe and Ito's colours, which readers with any common colour blindness tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#8c6d31", "#777777"]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<", ">"]
INK = "#1c2430"
GREY = "#8a929c"

STYLE = {
    "font.family": "DejaVu Sans",  # shipped with matplotlib, so the same everywhere
    "font.size": 9,
    "axes.titlesize": 10,
    "figure.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.prop_cycle": f"cycler(color={COLOURS})",
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs is still a name
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "svg.hashsalt": "crossemo",
    "savefig.dpi": 160,
}
NO_TIME_STAMP: dict[str, dict[str, None]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}


def new_figure(title: str, synthetic: bool, size: tuple[float, float] = (7, 3.4)) -> Figure:
    """An empty figure in the shared style; `size` is in inches. Add axes with its `subplots`."""
    # A user's matplotlibrc must not change a result.
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(STYLE)  # type: ignore[arg-type]
    figure = Figure(figsize=size, layout="constrained")
    figure.suptitle(f"{title} (synthetic data)" if synthetic else title, wrap=True)
    return figure


def save_figure(figure: Figure, *paths: Path) -> None:
    """Write the figure to each path, in the format of its suffix: PDF, SVG or PNG."""
    for path in paths:
        with replacing(path) as partial:
            figure.savefig(partial, metadata=NO_TIME_STAMP.get(path.suffix))
        # Laying it out again would cost as much as drawing it.
        figure.set_layout_engine("none")
