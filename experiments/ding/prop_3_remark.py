"""The remark after Proposition 3: concepts that a polynomial only approximates on average."""

import pandas as pd
from matplotlib.figure import Figure

from polyreg.concepts.base import Hypothesis
from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.cube.basis import Basis
from polyreg.cube.sample import Sample
from polyreg.learners.least_squares import LeastSquaresClassifier
from polyreg.plotting.curves import plot_curves, plot_hline, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.search.budget import Budget
from polyreg.solvers.l1 import solve_l1
from polyreg.suite import learning
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import Verdict, holds_if_all
from polyreg.suite.draws import opt_time_limit
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import Trial, mean_metrics, run_trials
from polyreg.suite.streams import Streams

from ..common.columns import with_columns, with_headings
from ..common.figures import PROGRAMS
from ..common.l1_fits import (
    draw_and_fit,
    fit_merged,
    regression_setting,
    relabel,
    sample_size,
    samples_enough_thresholds,
)

BOXED, SQUARES = PROGRAMS[True], "least squares"


def check(config: Config) -> None:
    sample_size(config, regression_setting(config))
    learning.check(config)


def run(config: Config) -> Metrics:
    """Test the remark on the class that holds only the planted concept."""
    setting, streams = regression_setting(config), Streams(config)
    problem, learner, epsilon = setting.problem(config), setting.learner, setting.epsilon
    m, is_boxed = sample_size(config, setting), getattr(learner, "box", False)

    def trial() -> Trial:
        fit = draw_and_fit(problem, learner, m, streams)
        mu, budget = fit.error_of(problem.concept), Budget(opt_time_limit(config))
        distances = _distances(problem.concept, fit.sample, learner.degree, budget)
        corrected = (1 + epsilon) * (mu + distances["boolean_distance" if is_boxed else "distance"])
        metrics = {
            **distances,
            "mu": mu,
            "train_error": fit.train_error,
            "failure": fit.failure_probability(mu + distances["distance"] + epsilon),
            "l2_failure": fit.failure_probability(mu + distances["l2_distance"] + epsilon),
            "sharp_failure": fit.failure_probability(corrected),
        }
        return Trial(problem.true_error(learner.predict, streams["test"]), metrics)

    trials = run_trials(config, trial)
    is_covered = isinstance(learner, LeastSquaresClassifier) or samples_enough_thresholds(setting)
    return {
        **mean_metrics(trials),
        "worst_sharp_failure": max(each.metrics["sharp_failure"] for each in trials),
        "examples": m,
        "premises_met": float(is_covered),
    }


def _distances(
    concept: Hypothesis, sample: Sample, degree: int, budget: Budget
) -> dict[str, float]:
    """Measure the statement's A, A₂ and B: how far the concept is from polynomials of a degree."""
    clean = relabel(sample, concept)
    fit_merged(squares := LeastSquaresClassifier(degree), clean)
    return {
        "distance": solve_l1(clean, Basis.up_to(sample.n, degree), box=False).objective,
        "l2_distance": squares.objective_**0.5,
        "boolean_distance": BooleanPolynomials(degree).optimum_on(clean, budget).upper,
    }


def _with_program(runs: pd.DataFrame) -> pd.DataFrame:
    boxes = with_columns(runs, "learner.box")["learner.box"]
    return runs.assign(program=boxes.map(lambda box: PROGRAMS.get(box, SQUARES)))


def judge(runs: pd.DataFrame) -> Finding:
    runs = _with_program(runs)
    boxed, squares = runs[runs.program == BOXED], runs[runs.program == SQUARES]
    l1 = runs[runs.program != SQUARES]
    verdict, sentences, headline = holds_if_all(boxed.failure <= boxed.delta), [], None
    if len(boxed):
        sentences.append(
            "Algorithm 1 fails with a probability above δ in "
            f"{(boxed.failure > boxed.delta).sum()} of {len(boxed)} runs, and in "
            f"{(boxed.l2_failure > boxed.delta).sum()} with A₂ for A."
        )
    if verdict == Verdict.REFUTED:
        worst = boxed.sort_values(["failure", "examples"]).iloc[-1]
        headline = (
            "Ding remarks that Algorithm 1 extends to classes that Boolean polynomials "
            "approximate. It does not extend to those that real polynomials approximate, as in "
            f"the source that the remark cites: on {worst.n} bits it errs {worst.train_error:.2f}, "
            f"though a real polynomial is within {worst.mu + worst.distance:.2f} of the labels in "
            "the mean. Dropping the box repairs it."
        )
    if len(squares):
        sentences.append(
            f"Least squares in its place exceeds μ + A₂ + ε in "
            f"{(squares.l2_failure > squares.delta).sum()} of {len(squares)} runs."
        )
    if len(l1):
        sentences.append(
            f"The corrected form's failure probability is at most "
            f"{l1.worst_sharp_failure.max():.2g} on each of {l1.trials.sum():,} samples."
        )
    corrected = holds_if_all(l1.worst_sharp_failure <= l1.delta)
    return Finding(verdict, " ".join(sentences), corrected, headline)


def table(runs: pd.DataFrame) -> pd.DataFrame:
    """Give the means over the samples, at each problem's largest m."""
    problem = with_columns(runs, "instance").instance.fillna(runs.concept)
    runs = _with_program(runs).assign(problem=problem)
    largest = runs[runs.examples == runs.groupby("problem").examples.transform("max")]
    names = {"problem": "problem", "program": "fit", "epsilon": "ε", "mu": "μ", "distance": "A"}
    names |= {"l2_distance": "A₂", "boolean_distance": "B", "train_error": "sample error"}
    return with_headings(largest, names).round(4)


def figure(runs: pd.DataFrame) -> Figure:
    """Draw the first problem of the sweep."""
    first = runs.iloc[0]
    shown = _with_program(runs[(runs.concept == first.concept) & (runs.n == first.n)])
    fig, [[errors, failures]] = make_panels(1, 2, sharex=True)
    plot_curves(errors, shown, "examples", "train_error", "program")
    plot_hline(errors, (shown.mu + shown.distance + shown.epsilon).max(), "promised: μ + A + ε")
    plot_curves(failures, shown, "examples", "failure", "program")
    plot_hline(failures, first.delta, "allowed failure probability δ", series=1)
    errors.set(xlabel="examples m", ylabel="mean sample error")
    failures.set(xlabel="examples m", ylabel="probability of breaking the promise")
    set_log_scale(errors, "x")
    return with_legend(fig, columns=2)


CLAIM = Claim(
    title="The remark after Proposition 3: false for real approximants, true for Boolean ones",
    statement="The paper says that Proposition 3 extends to any class that Boolean polynomials "
    "approximate on average, in L1 or in L2, and cites a result on real polynomials. The verdict "
    "is on the wider reading, with real ones. The literal reading is under the corrected form. Let "
    "the best concept have sample error μ, and let a real polynomial be at a mean distance A from "
    "it on the sample. Then with probability 1 − δ, Algorithm 1 has sample error at most μ + A + "
    "ε. In L2, the root mean square distance A₂ takes the place of A.",
    correction="Either approximate by a Boolean polynomial, as the remark literally says: if one "
    "differs from the concept on a share B of the sample, Algorithm 1 errs at most (1 + ε)(μ + B). "
    "Or drop the box: then it errs at most (1 + ε)(μ + A), and A is at most A₂. Both hold with "
    "probability 1 − δ.",
    method="The class holds one concept, and A, A₂ and B are the least distances on each sample. "
    "There the probability that every drawn threshold fails is exact. The statement is judged on "
    "its mean over a run's samples, and the corrected form on its maximum. The problems are the "
    "counterexample below (`rare_corner`), a noisy DNF with disjoint terms (`tribes`), a ring, and "
    "the lever of `beyond/least_squares`.",
    judge=judge,
    figure=figure,
    table=table,
    caption="The counterexample on two bits. Once the sample holds the rare point, the box forces "
    "a poor fit, so more examples make Algorithm 1 worse. With no box it makes no error.",
    notes=(
        "The counterexample is OR on two bits, with no noise, degree 1, and masses 0.40, 0.30, "
        "0.29 and 0.01 on 00, 10, 01 and 11. The polynomial x₀ + x₁ has mean error 0.01, but its "
        "value 2 at 11 breaks the box. The boxed optimum is x₀, which errs 0.29 at every t. So "
        "more examples do harm: the constraint binds as soon as 11 is seen. Try `polyreg run -m "
        "instance=rare_corner learner.box=true,false m=10,100,1000 trials=100`.",
        "The proof needs the approximating polynomial to lie in the box, which a Boolean one does. "
        "We judge the reading with real polynomials, because the remark cites the source of "
        "Theorem 11, where they are real.",
        'One could also take "L2" to mean fitting by least squares. That fails even at A₂ = 0: on '
        "the lever its best threshold errs 1.15 μ, where L1 regression errs μ.",
    ),
)
