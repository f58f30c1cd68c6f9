"""The labels and marks that several claims' figures share."""

import pandas as pd
from matplotlib.axes import Axes

from polyreg.plotting.style import COLOURS
from polyreg.suite.claims.verdicts import failure_rates

CLASSES = {"polynomial": "Boolean polynomials", "dnf": "DNF formulas", "tree": "Decision trees"}
LEARNERS = {"half_t": "t = 1/2", "sampled_t": "sampled t", "best_t": "best t, no box"}
PROGRAMS = {True: "boxed (Algorithm 1)", False: "no box"}


def plot_failure_rates(axes: Axes, runs: pd.DataFrame, x: str, label: str) -> None:
    """Draw the share of failed trials at each x, with the confidence limits that verdicts use."""
    cells = failure_rates(runs, [x])
    rate = cells.failures / cells.trials
    limits = [rate - cells.lower, cells.upper - rate]
    axes.errorbar(cells[x], rate, limits, fmt="o", color=COLOURS[0], capsize=2, label=label)
