"""Proposition 10: Algorithm 1 learns Boolean polynomials to opt + epsilon, or 2 opt + epsilon."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyreg.plotting.curves import bound, curve
from polyreg.plotting.style import panels, shared_legend
from polyreg.suite.claim import Claim, Finding
from polyreg.suite.verdicts import Verdict, failure_cells, setting_columns, with_confidence

CLASSES = {"polynomial": "Boolean polynomials", "dnf": "DNF formulas", "tree": "Decision trees"}
LEARNERS = {"half_t": "t = 1/2", "sampled_t": "sampled t", "best_t": "best t, no box"}


def judge(runs: pd.DataFrame) -> Finding:
    covered = runs[runs.premises_met == 1]
    if covered.empty:
        return Finding(Verdict.INCONCLUSIVE, "No run meets the proposition's premises.")
    cell = setting_columns(covered)
    cells = failure_cells(covered, cell)
    is_easy = covered.baseline_error <= covered.bound
    easy_cells = len(covered[is_easy].drop_duplicates(cell))
    summary = (
        f"{cells.failures.sum():,} of {cells.trials.sum():,} trials in {len(cells)} cells broke "
        f"the bound, at sample sizes from {covered.examples.min():,.0f} to "
        f"{covered.examples.max():,.0f}. No cell's failure rate has an upper limit above "
        f"{cells.upper.max():.4f}. Cells where a constant meets the bound too, on some seed: "
        f"{easy_cells}. The {len(runs) - len(covered):,} runs outside the premises are "
        "not judged."
    )
    return Finding(with_confidence(cells), summary, _by_learner(runs))


def _by_learner(runs: pd.DataFrame) -> pd.DataFrame:
    table = runs.assign(
        premises=np.where(runs.premises_met == 1, "met", "not met"),
        excess=(runs.worst_true_error - runs.opt_lower).round(9),
    )
    columns = {
        "trials": ("trials", "sum"),
        "over the bound": ("failures", "sum"),
        "worst error − opt": ("excess", "max"),
    }
    return table.groupby(["premises", "learner"]).agg(**columns).reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    """One row a sample size, one column a class; for the first marginal and noise of the sweep."""
    first = runs.iloc[0]
    shown = runs[(runs.marginal == first.marginal) & (runs.noise == first.noise)]
    sizes, classes = shown.m.astype(str).unique(), shown.concept.unique()
    picture, grid = panels(len(sizes), len(classes), sharex=True, sharey=True)
    for row, size in zip(grid, sizes, strict=True):
        for axes, concept in zip(row, classes, strict=True):
            panel = shown[(shown.m.astype(str) == size) & (shown.concept == concept)]
            _draw_panel(axes, panel, CLASSES.get(concept, concept))
        row[0].set_ylabel("true error")
    for axes in grid[-1]:
        axes.set_xlabel("opt")
    picture.suptitle(
        f"L1 regression on {first.n} bits: {first.marginal} inputs, {first.noise} noise"
    )
    shared_legend(picture, columns=5)
    return picture


def _draw_panel(axes: Axes, runs: pd.DataFrame, concept: str) -> None:
    for series, learner in enumerate(runs.learner.unique()):
        # Shrinking markers keep curves visible where they coincide.
        look = {"label": LEARNERS.get(learner, learner), "markersize": max(3.5, 9.5 - 3 * series)}
        curve(axes, runs[runs.learner == learner], "opt_upper", "true_error", series, **look)
    opt, epsilon = np.array([0, runs.opt_upper.max()]), runs.epsilon.max()
    bound(axes, opt, opt + epsilon, "opt + ε")
    bound(axes, opt, 2 * opt + epsilon, "2 opt + ε", series=1)
    premises = "premises met" if runs.premises_met.all() else "premises not met"
    axes.set_title(f"{concept}\nm = {runs.examples.max():,.0f}, {premises}")


CLAIM = Claim(
    title="Proposition 10: agnostic learning of Boolean polynomials",
    statement="Take any distribution and any set of N monomials, and let opt be the least error "
    "of a 0/1-valued polynomial over them. From m = (576/ε²)(2(N+1) ln(36/ε) + ln(12/δ)) "
    "examples, with probability 1 − δ, Algorithm 1 errs at most opt + ε with a sampled "
    "threshold, and at most 2 opt + ε with t = 1/2.",
    method="Each cell fixes a class, a marginal, a noise model and a learner. A seed draws the "
    "concept, and a trial draws m examples as counts, so the proposition's own m really runs. "
    "Thresholds are drawn at ε/3 and δ/3. True errors are exact sums over the cube. A band spans "
    "the seeds.",
    judge=judge,
    figure=figure,
    notes=(
        "The paper leaves the constants in m open. These are Theorem 6's at ε/3 and δ/3, with "
        "N + 1 for the VC dimension.",
    ),
)
