"""Theorem 5.4: a function that is concentrated on a known collection is learned from examples."""

from math import ceil

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyreg.checks import number_between, whole_number
from polyreg.cube.bits import MAX_ENUMERATED_BITS, all_points
from polyreg.errors import InputError
from polyreg.learners.fourier import FourierClassifier
from polyreg.learners.lookup import LookupClassifier
from polyreg.plotting.curves import plot_curve, plot_hline, set_log_scale
from polyreg.plotting.style import BOUND_COLOUR, make_panels, with_legend
from polyreg.problems.estimate import Estimate
from polyreg.problems.examples import MAX_EXAMPLES
from polyreg.problems.tables import variables_of
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import (
    Trial,
    count_failures,
    mean_metrics,
    run_trials,
    trial_count,
)
from polyreg.suite.setting import clean_problem
from polyreg.suite.streams import stream
from polyreg.theory.lecture import fourier_examples

from ..common.mistakes import mistake_of
from .concentration import heaviest_sets

MAX_CONCEPT_BITS = 16
SHARP = 9 / 16  # the squared distance that the proof really gives, in units of epsilon


def check(config: Config) -> None:
    whole_number("n", config["n"], 1, MAX_ENUMERATED_BITS)
    trial_count(config)
    for name in ("epsilon", "delta"):
        number_between(name, config[name], strictly=True)
    if config["m"] != "theory":
        whole_number("m", config["m"], 1, MAX_EXAMPLES)
    problem = clean_problem(config)
    if not problem.marginal.is_uniform:
        raise InputError("Theorem 5.4 needs marginal=uniform")
    if len(variables_of(problem.concept, problem.n)) > MAX_CONCEPT_BITS:
        raise InputError(f"for an exact spectrum, the concept may read {MAX_CONCEPT_BITS} bits")


def run(config: Config) -> Metrics:
    problem, epsilon, rng = clean_problem(config), config["epsilon"], stream(config, "sample")
    mistake = mistake_of(config, "lookup", "no_factor_n", "whole_epsilon")
    # The target and the hypothesis read only these variables, so their subcube gives exact errors.
    variables = list(variables_of(problem.concept, problem.n))
    points = np.zeros((2 ** len(variables), problem.n), np.uint8)
    points[:, variables] = all_points(len(variables))
    table = np.asarray(problem.concept(points))
    sets, tail = heaviest_sets(table, epsilon if mistake == "whole_epsilon" else epsilon / 2)
    collection = [[variables[j] for j in S] for S in sets]
    needed = fourier_examples(len(sets), epsilon, config["delta"])
    m = needed if config["m"] == "theory" else int(config["m"])
    if mistake == "no_factor_n":
        m = ceil(m / len(sets))

    def trial() -> Trial:
        examples = problem.examples(m, rng)
        sample = examples.X, examples.y, examples.counts
        if mistake == "lookup":
            error = problem.true_error(LookupClassifier().fit(*sample).predict, rng)
            distance = 4 * error.value
        else:
            learner = FourierClassifier(collection).fit(*sample)
            error = Estimate.exactly(np.mean(learner.predict(points) != table))
            distance = 4 * np.mean((learner.polynomial_(points) - table) ** 2)  # in ±1 units
        return Trial(error, {"distance": distance}, broke_a_promise=distance > SHARP * epsilon)

    trials = run_trials(config, trial)
    return {
        **mean_metrics(trials),
        **count_failures(trials, Estimate.exactly(epsilon)),
        "worst_distance": max(each.metrics["distance"] for each in trials),
        "sets": len(collection),
        "tail": tail,
        "examples": m,
        "premises_met": float(m >= needed),
    }


def judge(runs: pd.DataFrame) -> Finding:
    verdict, summary = judge_failure_rate(
        runs, "its true error exceeds ε or ‖f − g‖² exceeds 9ε/16"
    )
    summary += (
        f" The collections have {runs.sets.min():,.0f} to {runs.sets.max():,.0f} sets, and the "
        f"examples number at most {(runs.examples / 2.0**runs.n).max():.1%} of the 2ⁿ points. The "
        f"worst error is {(runs.worst_true_error / runs.epsilon).max():.2f} ε, and the worst "
        f"squared distance {(runs.worst_distance / runs.epsilon).max():.3f} ε."
    )
    return Finding(verdict, summary)


def figure(runs: pd.DataFrame) -> Figure:
    shown = runs[(runs.seed == runs.seed.iloc[0]) & (runs.epsilon == runs.epsilon.iloc[0])]
    concepts = shown.concept.unique()[:3]
    fig, grid = make_panels(1, len(concepts), sharey=True)
    for axes, concept in zip(grid[0], concepts, strict=True):
        _draw_panel(axes, shown[shown.concept == concept])
    grid[0, 0].set(ylabel="mean over the trials", ylim=(-0.01, None))
    fig.suptitle(f"Learning from a known collection, on {shown.n.max()} bits")
    return with_legend(fig, columns=3)


def _draw_panel(axes: Axes, runs: pd.DataFrame) -> None:
    first = runs.iloc[0]
    plot_curve(axes, runs, "examples", "distance", 1, label="squared distance of g from f")
    plot_curve(axes, runs, "examples", "true_error", label="error of sgn g")
    plot_hline(axes, first.epsilon, "ε")
    plot_hline(axes, SHARP * first.epsilon, "9ε/16", series=1)
    needed = fourier_examples(int(first.sets), first.epsilon, first.delta)
    axes.axvline(needed, color=BOUND_COLOUR, lw=0.8, label="the theorem's m")
    set_log_scale(axes, "x")
    title = f"{first.concept.replace('_', ' ')}, {first.sets:,.0f} sets"
    axes.set(title=title, xlabel="examples")


CLAIM = Claim(
    title="Theorem 5.4: learning from spectral concentration",
    statement="Let f be ε/2-concentrated on a known collection of N sets. Estimate each of their "
    "coefficients to within √(ε/16N), for which m = 32N ln(2N/δ)/ε examples suffice, and call the "
    "resulting polynomial g. With probability 1 − δ, sgn g is ε-close to f.",
    method="A seed draws the target: a junta, a majority vote, tribes, a *decision list* (a tree "
    "with a leaf at every node), or a *hidden parity* (a tree whose root chooses between one bit "
    "and a parity). The collection is the smallest that meets the premise, read from the exact "
    "spectrum. A trial draws the examples and fits. Errors and distances are exact.",
    judge=judge,
    figure=figure,
    caption="More examples bring the squared distance down to the weight that the collection "
    "leaves out, just under ε/2. Only the runs at the theorem's m are judged. Far fewer examples "
    "would do.",
    notes=(
        "The proof's triangle inequality gives ‖f − g‖² ≤ 0.92 ε. Its two errors, from the sets "
        "left out and from the estimates, are orthogonal. So they add up to ε/2 + ε/16 = 9ε/16, "
        "and we judge that sharper bound too.",
        "The lecture estimates each coefficient separately. Our learner uses one sample for all.",
        "Only the sum of the estimates' squared errors matters. Its mean is at most N/m, and its "
        "variance at most (2N + 4)/m². So by Chebyshev's inequality, m = 2(N + √((2N + 4)/δ))/ε "
        "examples already give error ε. Our runs of the Low-Degree algorithm use this smaller m, "
        "so that they cannot succeed just by seeing the whole cube.",
    ),
)
