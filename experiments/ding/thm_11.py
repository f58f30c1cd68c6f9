"""Theorem 11 (Kalai, Klivans, Mansour and Servedio): approximation in the mean is enough.

In 0/1 units, let the best concept be at a mean distance alpha from a polynomial q of the learner's
degree. Then q has an L1 loss of at most opt + alpha, and the fit errs at most that plus an
allowance for sampling, which is the config's `epsilon`. At Proposition 10's m, generalisation takes
a third of the allowance. The rest covers q's loss on the sample, by Hoeffding's inequality.
"""

from math import log

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyreg.cube.basis import Basis, count_monomials
from polyreg.errors import InputError
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.plotting.curves import plot_bound, plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, series_style
from polyreg.solvers.l1 import solve_l1
from polyreg.suite import learning
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import judge_failure_rate
from polyreg.suite.draws import opt_time_limit
from polyreg.suite.job import Config, Metrics
from polyreg.suite.setting import Setting
from polyreg.theory.ding import agnostic_examples

from ..common.columns import worst_excess_error
from ..common.l1_fits import best_concept, relabel

RANDOM, DUAL, RARE = "random halfspaces", "a conjunction's dual distribution", "a rare input"


def check(config: Config) -> None:
    setting = Setting.of(config)
    if not hasattr(setting.learner, "degree"):
        raise InputError("this claim is about polynomial regression; try learner=best_t")
    if setting.marginal.support_size is None:
        raise InputError("this claim must enumerate all inputs; try a smaller n")
    learning.check(_with_sample_size(config, setting))


def run(config: Config) -> Metrics:
    """Run the general runner, but hold the learner to opt + alpha + epsilon."""
    setting = Setting.of(config)
    problem, learner, epsilon = setting.problem(config), setting.learner, setting.epsilon
    assert problem.population is not None
    clean = relabel(problem.population, best_concept(problem, opt_time_limit(config)))
    nearest = solve_l1(clean, Basis.up_to(setting.n, learner.degree), box=False)
    allowance = epsilon + nearest.objective
    metrics = learning.run({**_with_sample_size(config, setting), "epsilon": allowance})

    largest_loss = np.abs(nearest.values).max() + 1
    for_hoeffding = largest_loss**2 * log(2 / setting.delta) / (2 * (2 * epsilon / 3) ** 2)
    has_examples = metrics.get("examples", 0) >= max(_theory_examples(setting), for_hoeffding)
    is_covered = has_examples and _is_theorems_learner(learner) and "opt" in metrics
    return {**metrics, "approximation": nearest.objective, "premises_met": float(is_covered)}


def _theory_examples(setting: Setting) -> int:
    monomials = count_monomials(setting.n, setting.learner.degree) - 1
    return agnostic_examples(monomials, setting.epsilon, setting.delta)


def _with_sample_size(config: Config, setting: Setting) -> Config:
    """Replace `m=theory` by a number, so that rival learners get the same sample."""
    return {**config, "m": _theory_examples(setting) if config["m"] == "theory" else config["m"]}


def _is_theorems_learner(learner: object) -> bool:
    return (
        isinstance(learner, L1PolynomialClassifier)
        and learner.threshold == "best"
        and not (learner.box or learner.penalty or learner.basis)
    )


def judge(runs: pd.DataFrame) -> Finding:
    fails_if = f"its true error exceeds opt + α + {runs.epsilon.max():g}"
    verdict, summary = judge_failure_rate(runs, fails_if)
    summary += f" α ran from {runs.approximation.min():.3f} to {runs.approximation.max():.3f}."
    approximated = _with_problems(runs[runs.approximation > runs.epsilon])
    shares = (approximated.excess / approximated.approximation).groupby(approximated.problems).max()
    if RANDOM in shares and DUAL in shares:
        summary += (
            f" The error exceeded opt by at most {shares[RANDOM]:.2f} α on {RANDOM}, and by up to "
            f"{shares[DUAL]:.2f} α on {DUAL}."
        )
    return Finding(verdict, summary)


def _with_problems(runs: pd.DataFrame) -> pd.DataFrame:
    """Add each run's family of problems, and its worst error less opt."""
    is_rare = runs["marginal._target_"].str.endswith("RareInput")
    problems = np.select([is_rare, runs.marginal == "dual"], [RARE, DUAL], RANDOM)
    return runs.assign(problems=problems, excess=worst_excess_error(runs))


def table(runs: pd.DataFrame) -> pd.DataFrame:
    rows = _with_problems(runs[premises_met(runs)]).assign(
        degree=lambda runs: runs["learner.degree"]
    )
    columns = {
        "trials": ("trials", "sum"),
        "largest α": ("approximation", "max"),
        "worst error − opt": ("excess", "max"),
    }
    return rows.groupby(["problems", "degree"]).agg(**columns).round(4).reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    families = _with_problems(runs).groupby("problems", sort=False)
    fig, (row,) = make_panels(1, len(families), sharey=True)
    for axes, (problems, own) in zip(row, families, strict=True):
        {RANDOM: _draw_random, DUAL: _draw_dual, RARE: _draw_rare}[problems](axes, own)
        axes.set_title(problems.capitalize())
        axes.legend()
    row[0].set_ylabel("true error − opt")
    return fig


def _draw_random(axes: Axes, runs: pd.DataFrame) -> None:
    _draw_mean_distance(axes, runs, "learner.degree")
    for series, (noise, own) in enumerate(runs.groupby("noise", sort=False), 2):
        means = own.groupby("learner.degree").excess.mean()
        axes.plot(means, label=f"L1, {noise} noise", **series_style(series))
    axes.set_xlabel("degree of the fit")
    axes.locator_params("x", integer=True)


def _draw_dual(axes: Axes, runs: pd.DataFrame) -> None:
    attacked = runs[runs["learner.degree"] == runs["marginal.degree"]]
    _draw_mean_distance(axes, attacked, "learner.degree")
    plot_curve(axes, attacked, "learner.degree", "excess", label="L1")
    axes.set_xlabel("degree of the fit, and of the dual")
    axes.locator_params("x", integer=True)


def _draw_rare(axes: Axes, runs: pd.DataFrame) -> None:
    _draw_mean_distance(axes, runs, "n")
    for series, (learner, own) in enumerate(runs.groupby("learner", sort=False)):
        name = "least squares" if learner == "least_squares" else "L1"
        plot_curve(axes, own, "n", "excess", series, label=name, ms=7 - 3 * series)
    axes.set_xlabel("number of bits, at degree 1")
    set_log_scale(axes, "x")


def _draw_mean_distance(axes: Axes, runs: pd.DataFrame, x: str) -> None:
    distances = runs.groupby(x).approximation.mean()
    plot_bound(axes, distances.index, distances, "bound: mean distance α")


CLAIM = Claim(
    title="Theorem 11: approximation in the mean is enough",
    statement="Suppose that under the distribution every concept of a class is within ε, in the "
    "mean and with outputs ±1, of a polynomial of degree d. Then the class can be learned to error "
    "opt + ε with probability 1 − δ, in time polynomial in n^d, 1/ε and log(1/δ). Ding quotes this "
    "from Kalai, Klivans, Mansour and Servedio. We judge the sharper form that the proof gives. "
    "Let α be the best concept's least mean distance to such a polynomial, with outputs 0/1. Then "
    "the error is at most opt + α, plus an allowance for sampling. The premise says that α < ε/2.",
    method="A run finds the best concept exactly, and its α by a linear program on the whole "
    "distribution. The learner is L1 regression with no box and the best threshold, on Proposition "
    "10's m for the allowance. There are three families. The first has random halfspaces on "
    "uniform bits, with 10% of the labels flipped at random or by an adversary. The second has a "
    "conjunction, under a *dual distribution*, on which no polynomial of a chosen degree has a "
    "lower L1 loss than a constant (see `ding/thm_1`). There opt is over conjunctions. The third "
    "is aimed at least squares. Its halfspace is an OR, which equals the sum of its bits except at "
    "one rare input, where all are 1. That input weighs little in the mean and much in the mean "
    "square, so least squares turns to a decoy bit that agrees with the OR 60% of the time.",
    judge=judge,
    figure=figure,
    caption="The worst error of a run's trials, less opt, beside the mean distance α that bounds "
    "it. Left: means over the random halfspaces. α falls with the degree, and the error can fall "
    "below opt, since the hypothesis need not be a halfspace. Middle: on a distribution that is "
    "aimed at the fit's degree, the bound is nearly reached. Right: the bound is false for least "
    "squares, whose runs are not judged.",
    table=table,
    notes=(
        "Our learner departs from the theorem's in making one fit. In general the close polynomial "
        "may be so large at rare inputs that one fit is unlucky, and the fit must be repeated and "
        "validated. Each run checks, by Hoeffding's inequality, that its m makes this needless.",
        "Where the dual distribution is aimed at the fit's own degree, a constant meets the bound. "
        "Those cells show only that the bound is tight. It can also do so at degree 1, where α is "
        "large.",
        "The running time is not judged.",
    ),
)
