"""Columns that several claims derive from their runs, or pick for their tables."""

from collections.abc import Mapping

import pandas as pd

TOLERANCE = 0.01  # our own studies count true errors as equal if they are this close


def worst_excess_error(runs: pd.DataFrame) -> pd.Series:
    """Return each run's worst true error minus opt, or minus opt's lower bound if it is unknown."""
    return (runs.worst_true_error - runs.opt_lower).round(9)


def problem_family(runs: pd.DataFrame) -> pd.Series:
    return (runs.marginal == "ring").map({True: "rings", False: "noisy polynomials"})


def with_columns(runs: pd.DataFrame, *names: str) -> pd.DataFrame:
    """Add any of these columns that the runs lack, empty. A user's overrides can remove one."""
    return runs.reindex(columns=runs.columns.union(names, sort=False))


def with_headings(runs: pd.DataFrame, headings: Mapping[str, str]) -> pd.DataFrame:
    """Pick the columns that `headings` names, and give each its heading."""
    return runs[list(headings)].rename(columns=headings)
