"""Theorem 6, Claim 7 and Proposition 8: sample errors converge uniformly over the halfspaces F."""

from collections.abc import Callable
from functools import cache
from itertools import product
from math import ceil

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import one_of, whole_number
from polyreg.cube.bits import Floats, all_points, table_indices
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.lookup import LookupClassifier
from polyreg.plotting.curves import plot_curves, plot_hline, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.problems.examples import MAX_EXAMPLES
from polyreg.search.optimum import ROUNDING
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import combine_verdicts, judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.fitting import seeded
from polyreg.suite.learning.trials import run_trials, trial_count
from polyreg.suite.setting import Setting
from polyreg.suite.streams import Streams
from polyreg.theory.ding import uniform_convergence_examples

from ..common.columns import with_headings
from ..common.l1_fits import fit_merged, l1_setting

MAX_BITS, MAX_HALFSPACE_BITS = 20, 4
MAX_WEIGHT = 3  # whole weights up to this give every halfspace on so few bits
FORMULAS: dict[str, Callable[[int, float, float], int]] = {  # all but the first are controls
    "theorem": uniform_convergence_examples,
    "no_dimension": lambda V, epsilon, delta: uniform_convergence_examples(0, epsilon, delta),
    "no_square": lambda V, epsilon, delta: ceil(
        epsilon * uniform_convergence_examples(V, epsilon, delta)
    ),
}


def check(config: Config) -> None:
    _examples(config, _vc_dimension(config))
    whole_number("seed", config["seed"])
    trial_count(config)


def _vc_dimension(config: Config) -> int:
    """Return V for the class F of the learner's hypotheses, if a supremum over F is in reach."""
    setting = Setting.of(config)
    n = whole_number("n", setting.n, 1, MAX_BITS)
    if isinstance(setting.learner, LookupClassifier):
        return int(2**n)
    basis = l1_setting(config).learner.basis_for(n)
    if not basis.is_complete or basis.degree != 1 or n > MAX_HALFSPACE_BITS:
        raise InputError(
            f"F can be enumerated only at degree 1 on up to {MAX_HALFSPACE_BITS} bits; "
            "learner=lookup takes every function"
        )
    return n + 1


def _examples(config: Config, vc_dimension: int) -> int:
    name, m = config["runner"]["formula"], config["m"]
    one_of("runner.formula", name, tuple(FORMULAS))
    if m == "theory":
        m = FORMULAS[name](vc_dimension, config["epsilon"], config["delta"])
    return whole_number("m", m, 1, MAX_EXAMPLES)


def run(config: Config) -> Metrics:
    setting, streams, vc_dimension = Setting.of(config), Streams(config), _vc_dimension(config)
    problem, opt, m = setting.problem(config), setting.opt(config), _examples(config, vc_dimension)
    tables = None if vc_dimension == 2**setting.n else halfspaces(setting.n)

    def trial() -> tuple[float, float]:
        assert problem.population is not None  # so few bits can be enumerated
        examples = problem.examples(m, streams["sample"])
        sample = Sample.of(examples.X, examples.y, examples.counts)
        fit_merged(learner := seeded(setting.learner, streams["learner"]), sample)
        true_error = problem.true_error(learner.predict, streams["test"]).value
        promised = max(opt.high, sample.error(learner.predict(sample.points)))  # opt + ε₀
        return greatest_deviation(sample, problem.population, tables), true_error - promised

    deviations, excesses = np.transpose(run_trials(config, trial))
    asked = uniform_convergence_examples(vc_dimension, setting.epsilon, setting.delta)
    limit = setting.epsilon - ROUNDING  # both inequalities are strict
    return {
        "examples": m,
        "asked": asked,
        "premises_met": float(m >= asked),
        "vc_dimension": vc_dimension,
        "failures": np.count_nonzero(deviations >= limit),
        "claim_7_failures": np.count_nonzero(excesses >= limit),
        "supremum": np.quantile(deviations, 1 - setting.delta),
        "fitted_gap": np.quantile(excesses, 1 - setting.delta),
    }


@cache
def halfspaces(n: int) -> Floats:
    """List the truth tables of the halfspaces on n bits."""
    sums = np.array([*product(range(-MAX_WEIGHT, MAX_WEIGHT + 1), repeat=n)]) @ all_points(n).T
    tables = sums >= np.arange(sums.min(), sums.max() + 1)[:, None, None]
    codes = np.unique(table_indices(tables.reshape(-1, 2**n).view(np.uint8)))
    return all_points(2**n)[codes].astype(np.float64)


def greatest_deviation(sample: Sample, population: Sample, tables: Floats | None) -> float:
    """Return the greatest |sample error - true error| over the truth tables, or over all functions.

    Both classes hold the negation of each member, so the absolute value makes no difference.
    """
    changes = _error_changes(sample) - _error_changes(population)
    greatest = changes.clip(0).sum() if tables is None else (tables @ changes).max()
    return float(sample.ones.sum() - population.ones.sum() + greatest)


def _error_changes(sample: Sample) -> Floats:
    """Return, for each point of the cube, how the error grows if its label goes from 0 to 1."""
    changes = np.bincount(table_indices(sample.points), sample.zeros - sample.ones, 2**sample.n)
    return changes.astype(np.float64)


def judge(runs: pd.DataFrame) -> Finding:
    uniform, summary = judge_failure_rate(runs, "some function of F is off by ε")
    fitted, _ = judge_failure_rate(runs.assign(failures=runs.claim_7_failures), "Claim 7 does")
    slack = runs.asked / _examples_needed(runs)
    summary += (
        f" Claim 7's conclusion failed in {runs.claim_7_failures.sum():,.0f} trials. V ranged from "
        f"{runs.vc_dimension.min():,.0f} to {runs.vc_dimension.max():,.0f}, and the theorem asks "
        f"for {slack.min():,.0f} to {slack.max():,.0f} times the examples that these problems need."
    )
    return Finding(combine_verdicts([uniform, fitted]), summary)


def _examples_needed(runs: pd.DataFrame) -> pd.Series:
    """Estimate the m at which the greatest deviation is epsilon. It shrinks as 1/sqrt(m)."""
    return runs.examples * (runs.supremum / runs.epsilon) ** 2


def table(runs: pd.DataFrame) -> pd.DataFrame:
    judged = runs[premises_met(runs)]
    names = {"n": "n", "vc_dimension": "V", "epsilon": "ε", "asked": "m of Theorem 6"}
    names |= {"supremum": "greatest deviation", "enough": "m that is enough, estimated"}
    return with_headings(judged.assign(enough=_examples_needed(judged).round()), names)


def figure(runs: pd.DataFrame) -> Figure:
    """Draw the runs at the largest epsilon."""
    epsilon = runs.epsilon.max()
    runs = runs[runs.epsilon == epsilon].sort_values("vc_dimension")
    runs = runs.assign(label=runs.vc_dimension.map("VC dimension {:,.0f}".format))
    fig, [[worst, fitted]] = make_panels(1, 2, sharex=True)
    judged = runs[premises_met(runs)]
    for axes, column in [(worst, "supremum"), (fitted, "fitted_gap")]:
        plot_curves(axes, runs, "examples", column, "label")
        axes.plot(judged.examples, judged[column], "ko", mfc="none", ms=11, label="Theorem 6's m")
        plot_hline(axes, epsilon, "allowed: ε")
        axes.set_xlabel("examples m")
    worst.set(ylabel="|true error − sample error|", title="The worst function (Theorem 6)")
    fitted.set(ylabel="true error − (opt + ε₀)", title="The fitted function (Claim 7)")
    set_log_scale(worst, "xy")
    return with_legend(fig)


CLAIM = Claim(
    title="Theorem 6, Claim 7 and Proposition 8: uniform convergence",
    statement="Let F be the halfspaces over the monomials, and V its VC dimension. From "
    "m = (64/ε²)(2V ln(12/ε) + ln(4/δ)) examples, with probability 1 − δ, every function of F has "
    "a true error within ε of its sample error. So if the fitted one has a sample error of at most "
    "opt + ε₀, its true error is below opt + ε₀ + ε (Claim 7). V may be replaced by Proposition "
    "5's bound (Proposition 8).",
    method="Each trial finds the exact greatest deviation over F, on a noisy decision tree. At "
    "degree 1 on 4 bits, it lists all 1,882 halfspaces. At degree n, F holds every function and "
    "V = 2ⁿ. The worst function then picks its label at each point separately, and L1 regression "
    "is the majority vote at each point. For Claim 7, ε₀ is the least value, not below 0, that the "
    "fit allows.",
    judge=judge,
    figure=figure,
    table=table,
    caption="Each mark is the value that a share δ of the trials exceed. The examples needed to "
    "get below ε grow in proportion to V, as in the theorem. Its own m, which is circled, is far "
    "larger.",
    notes=(
        "The controls show that m must grow with V, and faster than 1/ε. The test says little "
        "about the constant 64 or the logarithm, which could both be much smaller here.",
        'As printed, "for all h" stands outside the probability, which would speak of one fixed '
        "h at a time. Claim 7 needs it inside, and we test that stronger reading.",
        "Proposition 8 leaves its constant open. We test it at Theorem 6's m with the exact V, "
        "which is smaller than Proposition 5's bound.",
    ),
)
