"""The degree that a DNF needs, beside the constructed degree and the printed one."""

from math import floor

import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import number_between, whole_number
from polyreg.concepts.dnf import DNFs
from polyreg.cube.bits import all_points
from polyreg.errors import InputError
from polyreg.plotting.curves import plot_bound, plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.solvers.approximation.symmetry import MAX_BITS
from polyreg.solvers.minimax import approximate_degree
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import Verdict, holds_if_all
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import run_trials, trial_count
from polyreg.suite.streams import stream
from polyreg.theory.approximants import MAX_WIDTH, dnf_degree, printed_dnf_degree

from ..common.columns import with_columns
from ..common.constructions import check_construction, recipe_of

MAX_OVERLAP_BITS = 8  # a formula without symmetry makes a much larger linear program
DEGREES = {  # the later ones are drawn on top
    "printed": "printed, with the constant 1",
    "any_width": "constructed, any DNF",
    "constructed": "constructed, disjoint terms",
    "least": "least, disjoint terms",
}


def check(config: Config) -> None:
    n = whole_number("n", config["n"], 1, MAX_WIDTH)
    if n % whole_number("terms", config["terms"], 2):
        raise InputError(f"n = {n} bits cannot be shared equally by {config['terms']} terms")
    number_between("epsilon", config["epsilon"], 1e-6, 0.49)
    whole_number("seed", config["seed"])
    trial_count(config)
    check_construction(config)


def run(config: Config) -> Metrics:
    n, terms, error = int(config["n"]), int(config["terms"]), config["epsilon"]
    degrees = {
        "constructed": recipe_of(config, terms, n // terms).degree,
        "any_width": dnf_degree(terms, n, error),
        "printed": printed_dnf_degree(terms, n, error),
    }
    if crossing := _first_below_n(terms, error):
        degrees["crossing"] = crossing
    if n <= MAX_BITS:
        truth_table = all_points(n).reshape(2**n, terms, -1).min(axis=2).max(axis=1)
        degrees["least"] = approximate_degree(truth_table, error)
        if n // terms < (bits := min(n - 1, MAX_OVERLAP_BITS)):
            formulas, rng = DNFs(terms, n // terms), stream(config, "concept")
            tables = run_trials(config, lambda: formulas.sample(bits, rng)(all_points(bits)))
            degrees["overlapping"] = max(approximate_degree(table, error) for table in tables)
    return degrees


def _first_below_n(terms: int, error: float) -> int | None:
    """Find the least n at which the constructed degree for terms of width n is below n.

    The degree never falls as n grows, so no n up to the current degree can be the answer.
    """
    n = 1
    while n <= MAX_WIDTH:
        if (degree := dnf_degree(terms, n, error)) < n:
            return n
        n = degree + 1
    return None


def judge(runs: pd.DataFrame) -> Finding:
    if "least" not in runs or (known := runs.dropna(subset="least")).empty:
        return Finding(Verdict.INCONCLUSIVE, "No run is small enough for the least degree.")
    drawn = with_columns(known, "overlapping").dropna(subset="overlapping")
    ratios, printed = known.constructed / known.least, runs.printed / runs.any_width
    is_harder = drawn.overlapping > drawn.least
    summary = (
        f"For disjoint terms, the constructed degree is {ratios.min():.2f} to {ratios.max():.2f} "
        f"times the least, in {len(known)} cases. Of {drawn.trials.sum():,} random formulas with "
        f"overlapping terms, {'some' if is_harder.any() else 'none'} needed a higher degree than "
        f"the disjoint one. The printed degree is {printed.min():.1f} to {printed.max():.1f} times "
        "the one constructed for terms of any width. The table has the first n at which each of "
        "these two is below n."
    )
    return Finding(holds_if_all([*(known.least <= known.constructed), *~is_harder]), summary)


def table(runs: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        _table_row(s, error, rows) for (s, error), rows in runs.groupby(["terms", "epsilon"])
    )


def _table_row(terms: int, epsilon: float, runs: pd.DataFrame) -> dict[str, object]:
    first = runs.iloc[0].get("crossing")
    return {
        "s": terms,
        "ε": epsilon,
        "first n, constructed": f"over {MAX_WIDTH:,}" if pd.isna(first) else f"{first:,.0f}",
        # The printed degree is c * sqrt(n), which is below n once n exceeds c squared.
        "first n, printed": f"{floor((runs.printed**2 / runs.n).mean()) + 1:,}",
    }


def figure(runs: pd.DataFrame) -> Figure:
    """Draw the sweep's first error, at its three least numbers of terms."""
    error = runs.epsilon.iloc[0]
    groups = list(runs[runs.epsilon == error].groupby("terms"))[:3]
    fig, (row,) = make_panels(1, len(groups), sharex=True, sharey=True)
    for axes, (terms, shown) in zip(row, groups, strict=True):
        for series, (column, label) in enumerate(DEGREES.items()):
            if column in shown:
                plot_curve(axes, shown, "n", column, series, label=label, markersize=3.5)
        ends = [shown.n.min(), shown.n.max()]
        plot_bound(axes, ends, ends, "n, which is always enough")
        axes.set(xlabel="bits n", title=f"s = {terms} terms")
        set_log_scale(axes, "xy")
    row[0].set_ylabel("degree")
    fig.suptitle(f"Degree for pointwise error {error:g}")
    return with_legend(fig, columns=min(3, len(groups)))


CLAIM = Claim(
    title="The degree of a DNF: least, constructed and printed",
    statement="A formula *needs* the least degree at which some polynomial is within ε of it at "
    "every input. Of the DNFs with s terms of width w, the one with disjoint terms needs the most, "
    "and it needs no more than the degree constructed in `ding/prop_12`.",
    method="The formula is an OR of s disjoint terms of width n/s. For n ≤ 16 its least degree "
    "comes from a linear program, certified in rationals from both sides. So does that of random "
    f"formulas of the same size, on at most {MAX_OVERLAP_BITS} bits so that their terms overlap. "
    "The construction is also costed for terms of width n, which covers every DNF. The printed "
    "O(·) is given the constant 1 and logarithms to base 2; that choice is ours, not the paper's.",
    judge=judge,
    figure=figure,
    table=table,
    caption="Where the least degree can be computed, the construction is within a small factor of "
    "it. A degree is of use only below the dashed line, which the printed one reaches only at "
    "hundreds of bits for 2 terms, and tens of thousands for 8.",
    notes=(
        "The control survives, which leaves the verdict inconclusive. On its formulas the "
        "construction is so far above the least degree that one degree less for each term is still "
        "an upper bound. `ding/prop_12` checks the error of the constructed polynomial itself.",
        "For s = n^κ with κ < 1/2 and fixed ε, the printed degree falls below n in the limit. "
        "The weaker s < √n is not enough: s = √n/2 gives a degree of order n log n.",
    ),
)
