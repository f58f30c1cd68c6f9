"""Agnostic learning of trees from queries: L1 descent against one cut of the spectrum."""

import pandas as pd
from matplotlib.figure import Figure

from polyreg.plotting.curves import curve, level
from polyreg.plotting.style import panels, shared_legend
from polyreg.suite.claim import Claim, Finding
from polyreg.suite.verdicts import Verdict, all_of, always

THRESHOLD, DESCENT = "learner.threshold", "gopalan_kalai_klivans"
LEARNERS = {"kushilevitz_mansour": "Kushilevitz–Mansour", DESCENT: "Gopalan–Kalai–Klivans"}


def _with_excess(runs: pd.DataFrame) -> pd.DataFrame:
    """Where opt is only bracketed, the excess is the largest that the bracket allows."""
    runs = runs.reindex(columns=runs.columns.union([THRESHOLD, "concept.depth", "queries"]))
    return runs.assign(excess=runs.worst_true_error - runs.opt_lower)


def _within_bound(runs: pd.DataFrame) -> Verdict:
    left_open = [Verdict.INCONCLUSIVE] if runs.undecided.any() else []
    return all_of([always(runs.failures == 0), *left_open])


def judge(runs: pd.DataFrame) -> Finding:
    runs = _with_excess(runs)
    descent = runs[runs.learner == DESCENT]
    is_fine = descent[THRESHOLD] <= 0.5 ** descent["concept.depth"].astype(float)
    sentences = [
        f"{LEARNERS.get(name, name)} erred more than opt + ε in {cell.failures.sum():.0f} of "
        f"{cell.trials.sum():.0f} trials, and its worst error − opt was {cell.excess.max():+.3f}."
        for name, cell in runs.groupby("learner")
    ]
    sentences.append(
        f"opt is exact in {(runs.opt_lower == runs.opt_upper).sum()} of {len(runs)} runs."
    )
    columns = {
        "mean error − opt": ("excess", "mean"),
        "worst error − opt": ("excess", "max"),
        "median queries": ("queries", "median"),
    }
    table = runs.groupby(["learner", THRESHOLD]).agg(**columns).reset_index()
    table = table.round({"median queries": 0}).replace({"learner": LEARNERS})
    table = table.rename(columns={THRESHOLD: "threshold"})
    return Finding(
        _within_bound(descent), " ".join(sentences), table, _within_bound(descent[is_fine])
    )


def figure(runs: pd.DataFrame) -> Figure:
    runs = _with_excess(runs)
    noises, thresholds = runs.noise.unique()[:3], runs[THRESHOLD].dropna().sort_values().unique()
    picture, (row,) = panels(1, len(noises), sharey=True)
    for axes, noise in zip(row, noises, strict=True):
        for series, (name, cell) in enumerate(runs[runs.noise == noise].groupby("learner")):
            curve(axes, cell, THRESHOLD, "excess", series, label=LEARNERS.get(name, name))
        level(axes, runs.epsilon.max(), "ε")
        axes.set_xscale("log", base=2)
        axes.set_xticks(thresholds, [f"1/{1 / threshold:.3g}" for threshold in thresholds])
        axes.set(xlabel="threshold on the coefficients", title=f"{noise} adversary")
    row[0].set_ylabel("true error − opt")
    shared_legend(picture)
    return picture


CLAIM = Claim(
    title="Agnostic decision trees from queries, in a few coarse steps",
    statement="L1 regression and queries combine: a few steps of Gopalan, Kalai and Klivans's "
    "descent err at most opt + ε on a tree whose labels an adversary has changed, even at a coarse "
    "threshold on the coefficients. This is our guess, not their theorem. Kushilevitz and "
    "Mansour's learner, which cuts the spectrum once, is shown beside it and not judged.",
    correction="The same, at a threshold of at most 2^−d for depth d. That is half of the tree's "
    "smallest coefficient, which the adversary's changes can shrink.",
    method="An adversary changes labels of a random tree, and the learners query the changed "
    "function. opt is the error of the best tree of that depth, by exhaustive search, and errors "
    "are exact sums. Both learners keep coefficients from the same threshold. A band spans the "
    "seeds.",
    judge=judge,
    figure=figure,
    notes=(
        "We chose the corrected form after seeing a run fail at the threshold 1/4.",
        "The theorem's own number of steps is out of reach, so this measures a practical setting "
        "and does not test the theorem.",
        "An error can be below opt, since the hypotheses are not trees and may learn the changes "
        "too. Exact opt needs a cube so small that the learners ask more queries than it has "
        "points.",
    ),
)
