"""Which runs a sweep's figure can show, and what its reader must be told about them."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from polyreg.errors import InputError
from polyreg.plotting.labels import CHOSEN_DEGREES, DEGREE_KEYS, setting_text, value_text
from polyreg.plotting.layout import Layout, is_all_numbers
from polyreg.plotting.references import ERRORS, bracket
from polyreg.plotting.series import bare_labels, by_point, value_labels

ABOUT_THE_BOUND = (*ERRORS, "within_bound", "failures")
MAX_LISTED = 4
MAX_DETAILED_TICKS = 3
ONE_RUN_EACH = "Each point is one run."


def drawable_runs(runs: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Keep the finished runs whose plotted metrics are finite. Raise an error if there is none.

    The column "@y" gets the height of each run, and "@y_upper" its upper limit. They differ for the
    excess error of a run in which opt is only bracketed. No setting or metric starts with @.
    """
    y = upper = runs[layout.y].astype(float).round(14)  # 1e-17 is rounding, and ruins a log scale
    if layout.y == "excess_error" and "true_error" in runs:
        opt_low, opt_high = bracket(runs, "opt")
        y, upper = y.fillna(runs.true_error - opt_high), y.fillna(runs.true_error - opt_low)
    finite = np.isfinite(y) & (
        np.isfinite(runs[layout.x].astype(float)) if layout.scatter else True
    )
    shown = runs.assign(**{"@y": y, "@y_upper": upper})[(runs.status == "FINISHED") & finite]
    if shown.empty:
        needed = f"{layout.y} and {layout.x}" if layout.scatter else layout.y
        raise InputError(f"no finished run has a finite {needed} to draw")
    return shown


def chosen_degrees(runs: pd.DataFrame) -> pd.Series:
    """Return the degree of each run that chose its own, and NaN for the others."""
    is_chosen = runs.reindex(columns=DEGREE_KEYS).isin(CHOSEN_DEGREES).any(axis=1)
    return runs.reindex(columns=["degree"]).degree.where(is_chosen)


def reading_guide(runs: pd.DataFrame, layout: Layout) -> str:
    """Say what the figure's points stand for."""
    if layout.scatter:
        return ONE_RUN_EACH
    sizes = by_point(drawable_runs(runs, layout), layout).size()
    low, high = sizes.min(), sizes.max()
    count = f"{high:,}" if low == high else f"{low:,} to {high:,}"
    return ONE_RUN_EACH if high == 1 else f"Each point shows the mean and range of {count} runs."


def caveats(runs: pd.DataFrame, layout: Layout, yscale: str | None = None) -> list[str]:
    """List in sentences what the figure leaves out, averages over or cannot decide."""
    finished, shown = runs[runs.status == "FINISHED"], drawable_runs(runs, layout)
    notes = []
    if failed := len(runs) - len(finished):
        notes.append(f"{failed:,} of {len(runs):,} runs did not finish and are left out.")
    if blank := len(finished) - len(shown):
        needed = f"{layout.y} or {layout.x}" if layout.scatter else layout.y
        notes.append(f"{blank:,} of {len(runs):,} runs have no finite {needed} and are left out.")
    if "examples_lower" in runs and (unmet := finished.examples_lower.count()):
        notes.append(f"In {unmet:,} of {len(runs):,} runs no sample size met the bound.")
    if layout.pooled:
        notes.append(f"Means and ranges are also over {', '.join(layout.pooled)}.")
    if yscale == "log" and (hidden := (shown["@y"] <= 0).sum()):
        notes.append(f"{hidden:,} of {len(shown):,} runs are at or below 0, off the log scale.")
    if (versions := _count_code_versions(shown)) > 1:
        notes.append(f"The runs come from {versions} different versions of the code.")
    for topic in (_on_options_along_x, _on_tied_settings, _on_degrees):
        notes += topic(shown, layout)
    if layout.y in ABOUT_THE_BOUND:
        notes += _on_the_bound(finished)
    if bracketed := (shown["@y"] < shown["@y_upper"]).sum():
        notes.append(
            f"In {bracketed:,} of {len(shown):,} runs opt is only bracketed: a point is the least "
            "possible excess, and its thin bar ends at the greatest."
        )
    return notes


def ticks_have_details(x: pd.Series) -> bool:
    """Return whether the options along x are so few that their ticks can show their settings."""
    return bool(x.nunique(dropna=False) <= MAX_DETAILED_TICKS)


def _on_options_along_x(runs: pd.DataFrame, layout: Layout) -> Iterator[str]:
    """Give the settings in which the options along x differ, if its ticks have no room for them."""
    x = runs[layout.x]
    if not (is_all_numbers(x) or ticks_have_details(x)):
        detailed = set(value_labels(runs, layout.x, layout)) - set(bare_labels(x))
        if detailed:
            yield f"Settings: {'; '.join(sorted(detailed))}."


def _on_tied_settings(runs: pd.DataFrame, layout: Layout) -> Iterator[str]:
    """Name the settings that change in step with a numeric one, as m may with n in joined sweeps.

    Multiples of it are left out, since the configs derive `marginal.n` and `learner.epsilon` so.
    """
    shown = (*layout.roles, *layout.pooled, "seed")
    hidden = [key for key in layout.settings if key not in shown and not key.endswith("_target_")]
    varying = [key for key in hidden if runs[key].nunique() > 1]
    for name in layout.roles:
        if name in layout.settings and is_all_numbers(runs[name]):
            tied = [key for key in varying if _determines(runs, [name], key)]
            if tied := [key for key in tied if not ("." in key and _is_multiple(runs, key, name))]:
                yield f"Changing with {name}: {', '.join(tied)}."


def _is_multiple(runs: pd.DataFrame, column: str, of: str) -> bool:
    if not is_all_numbers(runs[column]):
        return False
    values, base = runs[column].astype(float), runs[of].astype(float)
    return np.allclose(values * base.max(), base * values.max())


def _on_degrees(runs: pd.DataFrame, layout: Layout) -> Iterator[str]:
    """Say which degrees the runs chose for themselves, if not all the same, and on what grounds."""
    runs = runs.assign(**{"@degree": chosen_degrees(runs)}).dropna(subset="@degree")
    degrees = runs["@degree"]
    if degrees.nunique() < 2 or "degree" in (*layout.roles, layout.y):
        return
    names = [name for name in (*layout.roles, *layout.pooled) if name in layout.settings]
    subsets = (list(part) for size in (1, 2, 3) for part in combinations(names, size))
    causes = next((part for part in subsets if _determines(runs, part, "@degree")), [])
    if len(causes) == 1 and degrees.nunique() <= MAX_LISTED:
        cases = (
            f"{degree:g} for {_values_text(rows[causes[0]], runs[causes[0]])}"
            for degree, rows in runs.groupby("@degree")
        )
        yield f"The degree d is {'; '.join(cases)}."
    else:
        cause = f", with {' and '.join(causes)}" if causes else ""
        yield f"The degree d varies from {degrees.min():g} to {degrees.max():g}{cause}."


def _on_the_bound(runs: pd.DataFrame) -> Iterator[str]:
    total = f"of {len(runs):,} runs"
    if "undecided" in runs and (undecided := (runs.undecided > 0).sum()):
        yield f"In {undecided:,} {total} it is undecided whether the bound is met."
    if "baseline_error" in runs and (
        easy := (runs.baseline_error <= bracket(runs, "bound")[0]).sum()
    ):
        yield f"In {easy:,} {total} even a constant meets the bound."


def _determines(runs: pd.DataFrame, names: list[str], column: str) -> bool:
    """Return whether runs that agree in the named columns also agree in `column`."""
    return bool(runs.groupby(names, dropna=False)[column].nunique(dropna=False).max() == 1)


def _values_text(part: pd.Series, whole: pd.Series) -> str:
    """List some of a setting's values, or give their range if that holds no other value."""
    text = ", ".join(map(value_text, part.drop_duplicates()))
    is_long = is_all_numbers(whole) and part.nunique() > 2
    if is_long and whole.between(part.min(), part.max()).sum() == len(part):
        text = f"{value_text(part.min())} to {value_text(part.max())}"
    return setting_text(str(part.name), text)


def _count_code_versions(runs: pd.DataFrame) -> int:
    """Count the versions of the code, among runs that use the same components.

    A run's version covers only the code that it uses, so two learners always differ in theirs.
    """
    if "code_version" not in runs or runs.empty:
        return 0
    components = [runs[column].astype(str) for column in runs if column.endswith("_target_")]
    return int(runs.groupby(components or ["status"], dropna=False).code_version.nunique().max())
