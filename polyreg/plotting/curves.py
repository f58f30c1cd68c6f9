"""Curves with bands over seeds, and the theory's lines to set beside them."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from polyreg.plotting.style import COLOURS, MARKERS, THEORY

BOUND_DASHES = ("--", ":", "-.")


def curve(axes: Axes, runs: pd.DataFrame, x: str, y: str, series: int = 0, **line: Any) -> None:
    """The mean of y at each x, in a band from its least to its greatest value."""
    spread = runs.groupby(x)[y].agg(["mean", "min", "max"])
    colour, marker = COLOURS[series % len(COLOURS)], MARKERS[series % len(MARKERS)]
    axes.fill_between(spread.index, spread["min"], spread["max"], color=colour, alpha=0.15, lw=0)
    axes.plot(spread.index, spread["mean"], **{"color": colour, "marker": marker, **line})


def bound(axes: Axes, x: Any, y: Any, label: str, series: int = 0) -> None:
    """A line that the theory draws."""
    axes.plot(x, y, BOUND_DASHES[series % len(BOUND_DASHES)], color=THEORY, lw=1.2, label=label)
