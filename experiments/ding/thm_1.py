"""Theorem 1 and Proposition 13: at Proposition 12's degree, L1 regression learns DNF.

The runs are of two kinds. Those of `by_symmetry.py` have unlimited examples, and those of
`thm_11.py` fit samples on all the bits.
"""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyreg.cube.basis import count_monomials
from polyreg.plotting.curves import plot_bound, plot_curve, plot_hline, set_log_scale
from polyreg.plotting.style import make_panels
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import (
    Verdict,
    combine_verdicts,
    holds_if_all,
    judge_failure_rate,
)

from ..common.columns import with_columns

TERMS = "concept.terms"


def meets_premises(runs: pd.DataFrame) -> pd.Series:
    """Keep the runs at the constructed degree, and those whose polynomial is exact."""
    distance = with_columns(runs, "approximation").approximation
    return premises_met(runs) & ~(distance > ACCURACY)


def _by_kind(runs: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Split the runs into those by symmetry and those from samples, and add their excess errors."""
    runs = with_columns(runs, "attacked_error", "worst_true_error")
    runs = runs.assign(
        excess=(runs.worst_true_error.fillna(runs.true_error) - runs.opt).round(9),
        attacked_excess=runs.attacked_error - runs.opt,
    )
    return runs[runs.attacked_error.notna()], runs[runs.attacked_error.isna()]


def _needed_degrees(exact: pd.DataFrame) -> pd.DataFrame:
    """Find the lowest degree that passes for each conjunction, if the one below it fails."""
    runs = exact[exact[TERMS] == 1]
    fails = runs.attacked_excess > runs.epsilon
    failing, passing = runs[fails].groupby("n")["marginal.degree"].max(), runs[~fails].groupby("n")
    degrees = passing.agg(needed=("marginal.degree", "min"), constructed=("degree", "max"))
    return degrees[degrees.needed == failing.reindex(degrees.index) + 1].reset_index()


def judge(runs: pd.DataFrame) -> Finding:
    exact, sampled = _by_kind(runs)
    verdicts, sentences = [], []
    if len(exact):
        passed = exact.excess <= exact.epsilon
        verdicts.append(holds_if_all(passed))
        sentences.append(
            f"With unlimited examples, the error was at most opt + ε on {passed.sum():,} of "
            f"{len(exact):,} dual distributions, and exceeded opt by at most "
            f"{exact.excess.max():z.3f}."
        )
    if len(sampled):
        verdict, summary = judge_failure_rate(sampled, "its true error exceeds opt + ε")
        verdicts.append(verdict)
        sentences.append(f"The other runs fit samples. {summary}")
    verdict = combine_verdicts(verdicts)
    headline = _describe_growth(exact) if verdict == Verdict.HOLDS else None
    return Finding(verdict, " ".join(filter(None, [*sentences, headline])), headline=headline)


def _describe_growth(exact: pd.DataFrame) -> str | None:
    if len(degrees := _needed_degrees(exact)) < 2:
        return None
    exponent = np.polyfit(np.log(degrees.n), np.log(degrees.needed), 1)[0]
    first, last = degrees.iloc[0], degrees.iloc[-1]
    return (
        f"To learn a conjunction to opt + {exact.epsilon.max():g} on every distribution, L1 "
        f"regression needs a degree of at least {first.needed:.0f} on {first.n:.0f} bits and "
        f"{last.needed:.0f} on {last.n:.0f} bits, even with unlimited examples. That grows as "
        f"n^{exponent:.2f}, against Theorem 1's √n."
    )


def table(runs: pd.DataFrame) -> pd.DataFrame:
    exact, sampled = _by_kind(runs[meets_premises(runs)])
    rows = pd.concat([exact.assign(examples="unlimited"), sampled.assign(examples="sampled")])
    formulas = rows.groupby(["examples", TERMS, "n", "degree"], sort=False)
    worst = formulas.excess.agg(["size", "max"]).reset_index()
    sizes = zip(worst.n.astype(int).tolist(), worst.degree.astype(int).tolist(), strict=True)
    worst.insert(4, "monomials / 2ⁿ", [f"{count_monomials(n, d) / 2**n:.2g}" for n, d in sizes])
    return worst.rename(
        columns={TERMS: "terms", "size": "distributions", "max": "worst error − opt"}
    )


def figure(runs: pd.DataFrame) -> Figure:
    exact, sampled = _by_kind(runs)
    panels = [
        (_draw_attacks, exact[exact[TERMS] == 1]),
        (_draw_growth, _needed_degrees(exact)),
        (_draw_samples, sampled),
    ]
    panels = [(draw, shown) for draw, shown in panels if len(shown)]
    fig, (row,) = make_panels(1, max(1, len(panels)))
    for axes, (draw, shown) in zip(row, panels, strict=False):
        draw(axes, shown)
        axes.legend()
    return fig


def _draw_attacks(axes: Axes, runs: pd.DataFrame) -> None:
    for series, n in enumerate(sorted(runs.n.unique())[::-2][::-1]):  # every other n
        own = runs[runs.n == n]
        plot_curve(axes, own, "marginal.degree", "attacked_excess", series, label=f"{n} bits", ms=3)
    _label_excess(axes, runs, "A conjunction, on the\ndistribution aimed at the fit")


def _draw_growth(axes: Axes, degrees: pd.DataFrame) -> None:
    for series, name in enumerate(["constructed", "needed"], 3):
        plot_curve(axes, degrees, "n", name, series, label=name)
    ends = np.array([degrees.n.min(), degrees.n.max()])
    plot_bound(axes, ends, np.sqrt(ends), "√n", series=1)
    axes.set(xlabel="number of bits n", ylabel="degree", title="The degree to learn\na conjunction")
    set_log_scale(axes, "xy")


def _draw_samples(axes: Axes, runs: pd.DataFrame) -> None:
    for series, ((terms, n), own) in enumerate(runs.groupby([TERMS, "n"])):
        style = {"label": f"{terms} terms, {n} bits", "ms": max(3, 8 - 2.5 * series)}
        plot_curve(axes, own, "learner.degree", "excess", series, **style)
    attacked = runs["marginal.degree"].max()
    _label_excess(axes, runs, f"From samples, on the\ndistribution aimed at degree {attacked}")


def _label_excess(axes: Axes, runs: pd.DataFrame, title: str) -> None:
    plot_hline(axes, runs.epsilon.max(), "ε")
    axes.set(xlabel="degree of the fit", ylabel="true error − opt", title=title)
    axes.locator_params("x", integer=True)


CLAIM = Claim(
    title="Theorem 1 and Proposition 13: agnostic learning of DNF",
    statement="Take any distribution, and let opt be the least error of a DNF of s terms. The "
    "paper says that some algorithm errs at most opt + ε with probability 1 − δ, in time "
    "polynomial in n^d, 1/ε and log(1/δ). Here d is Proposition 12's degree, which grows as √n for "
    "fixed s and ε. The verdict is on the error alone, for L1 regression with no box on formulas "
    "with disjoint terms. With unlimited examples it runs at our constructed degree, which is "
    "lower than d. From samples it runs only at degree 3, on distributions where that is enough.",
    method="Each term of the formula is the AND of its own n/s bits. A *dual distribution* is "
    "aimed at one degree. It comes from the linear program that proves that no polynomial of that "
    "degree is close to the formula everywhere, and on it no polynomial of that degree has a lower "
    "L1 loss than a constant. Its opt is known exactly. The learner has no box, the best "
    "threshold, and the *constructed* degree of `ding/prop_12` for an error of ε/4 at every input. "
    "That basis is far too large to list, so the regression is solved on the whole distribution, "
    "in the number of ones in each term. By symmetry this loses nothing. For three to five terms, "
    "the ordinary learner also fits Proposition 10's m examples on all the bits.",
    judge=judge,
    figure=figure,
    caption="Left: each degree against the distribution that is aimed at it. A degree whose dot is "
    "above ε cannot learn conjunctions. Middle: the *needed* degree is the lowest whose dot is "
    "below ε. Both axes are logarithmic. Right: in its worst trial, the ordinary learner fails up "
    "to the degree that the distribution is aimed at, and reaches opt with one more. The three "
    "curves coincide.",
    table=table,
    meets_premises=meets_premises,
    notes=(
        "With three or more terms, the constructed basis is nearly the whole cube at any n within "
        "reach, and shows little. So the runs from samples use degree 3, at which the formula "
        "equals a polynomial on their distribution, as each run checks. That is all that the proof "
        "asks of the degree.",
        "The constructed degree leaves room for sampling, so with unlimited examples one degree "
        "less would pass too. Its control takes half of it.",
        "With two or more terms, other fits may tie with the constant and classify better. So the "
        "needed degree is measured only for conjunctions, where the constant is the one best fit.",
        "The paper's degree has no constant. With the constant 1 it exceeds n at these sizes, so "
        "the runs use the lower, constructed one. As in Proposition 12, read log 2s for log s, to "
        "cover s = 1.",
    ),
)
