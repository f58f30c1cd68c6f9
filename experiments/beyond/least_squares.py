"""L1 regression against least squares, each on the worst distributions that can be found for it."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import number_between
from polyreg.errors import InputError
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.plotting.curves import plot_curve, plot_hline
from polyreg.plotting.style import make_panels, series_style, with_legend
from polyreg.solvers.l1 import ACCURACY
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import combine_verdicts, holds_if_all
from polyreg.suite.job import Config, Metrics

from ..common.columns import with_columns
from ..common.l1_fits import fit_merged, regression_setting

FAR_WEIGHT, MAX_FAR_WEIGHT = "marginal.far_weight", 0.15
L1, BEST, HALF = "L1, best t", "least squares, best t", "least squares, t = 1/2"


def check(config: Config) -> None:
    number_between("runner.factor", config["runner"]["factor"], 0, np.inf)
    if regression_setting(config).marginal.support_size is None:
        raise InputError("this study must enumerate all inputs; try a smaller n")


def run(config: Config) -> Metrics:
    setting = regression_setting(config)
    population, learner = setting.problem(config).population, setting.learner
    opt = setting.opt(config)
    assert population is not None
    fit_merged(learner, population)
    is_l1 = isinstance(learner, L1PolynomialClassifier)
    has_a_bound = learner.threshold == "best" or not is_l1
    holds_class = learner.degree >= setting.concept_class.max_degree(setting.n)
    return {
        "true_error": population.error(learner.predict(population.points)),
        "opt_lower": opt.low,
        "opt_upper": opt.high,
        "is_l1": float(is_l1),
        "premises_met": float(opt.is_exact and holds_class and has_a_bound),
    }


def _labelled(runs: pd.DataFrame) -> pd.DataFrame:
    """Add each run's ratio of true error to opt, and the name of its learner."""
    loss = runs.is_l1.map({1: "L1", 0: "least squares"})
    threshold = runs["learner.threshold"].replace(
        {"best": "best t", "half": "t = 1/2", "sampled": "sampled t"}
    )
    ratio = runs.true_error / runs.opt_upper
    return with_columns(runs, FAR_WEIGHT).assign(label=loss + ", " + threshold, ratio=ratio)


def judge(runs: pd.DataFrame) -> Finding:
    runs = _labelled(runs)
    l1, squares = runs[runs.is_l1 == 1], runs[runs.is_l1 == 0]
    lever = squares[squares[FAR_WEIGHT].between(0, MAX_FAR_WEIGHT, inclusive="right")]
    parts = [
        l1.true_error <= l1.opt_upper + ACCURACY,
        squares.true_error <= squares["runner.factor"] * squares.opt_upper + ACCURACY,
        lever.ratio >= 1 + lever[FAR_WEIGHT] - ACCURACY,
    ]
    sentences = [
        f"{label.capitalize()}: the error exceeded opt in {_count_above_opt(own)} of {len(own)} "
        f"searches, and reached {own.ratio.max():.3f} opt."
        for label, own in runs[runs.marginal == "worst_case"].groupby("label")
    ]
    if len(lever):
        sentences.append(
            f"On the lever with c ≤ {MAX_FAR_WEIGHT}, least squares erred up to "
            f"{lever.ratio.max():.3f} opt."
        )
    worst, headline = runs.groupby("label").ratio.max(), None
    if {L1, BEST, HALF} <= set(worst.index):
        headline = (
            f"The L1 loss matters. On the worst distributions found for each learner, on at most "
            f"{runs.n.max()} bits, with unlimited examples and the best threshold, L1 regression "
            f"errs {worst[L1]:.2f} opt and least squares {worst[BEST]:.2f} opt. At t = 1/2 least "
            f"squares errs {worst[HALF]:.2f} opt, but there L1 regression can come near 2 opt too."
        )
    verdict = combine_verdicts(map(holds_if_all, parts))
    return Finding(verdict, " ".join(sentences), headline=headline)


def _count_above_opt(runs: pd.DataFrame) -> int:
    return int((runs.true_error > runs.opt_upper + ACCURACY).sum())


def figure(runs: pd.DataFrame) -> Figure:
    fig, [[searches, levers]] = make_panels(1, 2)
    for series, (label, own) in enumerate(_labelled(runs).groupby("label")):
        ratios = np.sort(own.ratio[own.marginal == "worst_case"])
        places = series + 0.09 * (np.arange(len(ratios)) - (len(ratios) - 1) / 2)
        searches.plot(places, ratios, ls="", label=label, **series_style(series))
        plot_curve(levers, own[own.marginal == "lever"], FAR_WEIGHT, "ratio", series)
    plot_hline(searches, 2, "2 opt")
    plot_hline(searches, 1, "opt", series=1)
    searches.set(xlabel="searches, grouped by learner", xticks=[], ylabel="true error / opt")
    searches.set_title("Each against its own adversary")
    levers.set(xlabel="weight c of the far points", ylabel="true error / opt", title="The lever")
    return with_legend(fig)


CLAIM = Claim(
    title="L1 against least squares",
    statement="Fit a polynomial to the whole distribution, at a degree that holds the class. Then "
    "L1 regression with its best threshold errs at most opt. Least squares errs at most 2 opt, "
    "with t = 1/2 or its best threshold. It cannot promise opt: on the *lever*, a distribution "
    f"with a parameter c, it errs at least (1 + c) opt for 0 < c ≤ {MAX_FAR_WEIGHT}.",
    method="Each learner gets an adversary of its own: a local search over all distributions of "
    "inputs and labels on 4 bits, for the one on which that learner errs most while a literal errs "
    "0.15. A search tries 4,000 distributions against least squares, and by default 1,000 against "
    "the slower L1 fit. The degree is 1, and errors and opt are exact sums. The lever is built by "
    "hand, on 5 bits. Its wrong labels move two coefficients of the least-squares fit. At the *far "
    "points*, which have both bits set and weight c, the moves add up and cross the threshold.",
    judge=judge,
    figure=figure,
    caption="Each dot on the left is the worst distribution that one search found. No search "
    "pushes L1 regression above opt. On the right, least squares misclassifies both far points "
    "while they are light. Once they are heavier, its best threshold saves one of them.",
    notes=(
        "Why 2 opt: let f be the best concept, and let u = (p − f)(1 − 2f) say how far p has moved "
        "from f towards the other label. The residual is orthogonal to p − f. So the weighted sum "
        "of u² where f is right equals that of u(1 − u) where f is wrong, which is at most opt/4. "
        "Where f is right, a mistake at t = 1/2 needs u ≥ 1/2, so those mistakes weigh at most "
        "opt.",
        "A local search can miss the worst distribution, so its results are lower bounds on the "
        "worst case. And a better guarantee need not mean a lower error on a given problem.",
    ),
)
