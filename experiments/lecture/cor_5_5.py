"""Corollary 5.5: concentration on low degrees, or on few sets, is enough to learn."""

from math import sqrt

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from polyreg.checks import number_between, one_of, whole_number
from polyreg.concepts.juntas import Junta
from polyreg.cube.basis import Monomial
from polyreg.cube.bits import MAX_ENUMERATED_BITS, Bits, all_points
from polyreg.learners.fourier import FourierClassifier
from polyreg.learners.queries.goldreich_levin import goldreich_levin
from polyreg.learners.queries.prefix_search import pairs_per_level
from polyreg.plotting.curves import plot_bound, plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.problems.estimate import Estimate
from polyreg.problems.marginals import MAX_BITS
from polyreg.problems.oracles import Oracle
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import Verdict, judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import (
    Trial,
    count_failures,
    mean_metrics,
    run_trials,
    trial_count,
)
from polyreg.suite.setting import clean_problem
from polyreg.suite.streams import Streams, stream
from polyreg.theory.fourier import spectrum, weight_outside
from polyreg.theory.lecture import fourier_examples

from ..common.columns import with_columns
from ..common.mistakes import mistake_of
from .concentration import degree_needed, heaviest_sets
from .low_degree import check_learner, describe_sizes, meets_premises, plot_errors, run_learner

MAX_HIDDEN_BITS = 14  # part 2 computes the spectrum of its concept in every run
MAX_BRUTE_FORCE_BITS = 26


def check(config: Config) -> None:
    one_of("part", config["part"], (1, 2, "parities"))
    n = whole_number(
        "n", config["n"], 1, MAX_HIDDEN_BITS if config["part"] == 2 else MAX_ENUMERATED_BITS
    )
    most = MAX_BRUTE_FORCE_BITS if config.get("mistake") == "brute_force" else MAX_BITS
    whole_number("bits", config["bits"], n if config["part"] == 2 else 1, most)
    if config["part"] == "parities":
        whole_number("budget", config.get("budget"))
    trial_count(config)
    number_between("epsilon", config["epsilon"], 0.001, 1)
    check_learner(config)


def run(config: Config) -> Metrics:
    if config["part"] == "parities":
        return _guess_parities(config)
    truth_table = np.asarray(clean_problem(config).concept(all_points(config["n"])), np.uint8)
    if config["part"] == 1:
        return run_learner(config, int(degree_needed(truth_table, config["epsilon"] / 2)))
    return _learn_from_queries(config, truth_table)


def _guess_parities(config: Config) -> Metrics:
    """Learn random parities with at most `budget` queries, as well as any learner can.

    The query at the point whose only 1 is bit j tells whether the parity reads bit j.
    """
    n, rng = config["bits"], stream(config, "concept")
    queries = np.eye(min(config["budget"], n), n, dtype=np.uint8)

    def trial() -> Trial:
        reads, guess = rng.integers(2, size=(2, n))
        guess[: len(queries)] = queries @ reads % 2
        return Trial(Estimate.exactly(0.5 * (guess != reads).any()))  # two parities differ by 1/2

    trials = run_trials(config, trial)
    return {**mean_metrics(trials), **count_failures(trials, Estimate.exactly(config["epsilon"]))}


def _learn_from_queries(config: Config, truth_table: Bits) -> Metrics:
    """Find a collection, and hand it to Theorem 5.4. Each step may fail with chance delta/2."""
    problem, streams, bits = clean_problem(config), Streams(config), int(config["bits"])
    epsilon, delta = config["epsilon"], config["delta"] / 2
    sparsity = len(heaviest_sets(truth_table, epsilon / 4)[0])
    threshold = sqrt(epsilon / (4 * sparsity))
    allowed_queries = 2 * bits * pairs_per_level(bits, threshold, delta)

    def trial() -> Trial:
        junta = Junta.planted(truth_table, bits, streams["learner"])
        found = _search(config, oracle := Oracle(junta, bits), threshold, delta, streams["learner"])
        place = {variable: j for j, variable in enumerate(junta.variables)}
        sets = [tuple(place[j] for j in S) for S in found if place.keys() >= set(S)]
        m = fourier_examples(max(1, len(sets)), epsilon, delta)
        examples = problem.examples(m, streams["sample"])
        learner = FourierClassifier(sets).fit(examples.X, examples.y, examples.counts)
        tail = float(weight_outside(truth_table, sets))
        is_wrong_list = tail > epsilon / 2 or len(sets) < len(found) or len(sets) > 4 / threshold**2
        return Trial(
            problem.true_error(learner.predict, streams["test"]),
            {"sets": len(sets), "examples": m, "tail": tail, "queries": oracle.queries},
            broke_a_promise=is_wrong_list or oracle.queries > allowed_queries,
        )

    trials = run_trials(config, trial)
    failures = count_failures(trials, Estimate.exactly(epsilon))
    return {
        **mean_metrics(trials),
        **failures,
        "sparsity": sparsity,
        "allowed_queries": allowed_queries,
    }


def _search(
    config: Config, oracle: Oracle, threshold: float, delta: float, rng: np.random.Generator
) -> list[Monomial]:
    """List the sets with heavy coefficients, or make the mistake that a control asks for."""
    mistake = mistake_of(config, "brute_force", "ignore_sparsity")
    if mistake == "brute_force":
        labels = oracle.query(np.arange(2**oracle.n, dtype=np.uint64)[:, None])
        heavy = np.flatnonzero(np.abs(spectrum(labels)) >= threshold)
        return [tuple(j for j in range(oracle.n) if index >> j & 1) for index in heavy]
    if mistake == "ignore_sparsity":
        threshold = sqrt(config["epsilon"] / 4)
    return list(goldreich_levin(oracle, oracle.n, threshold, delta, rng))


def _part(runs: pd.DataFrame, part: int | str) -> pd.DataFrame:
    return runs[runs.part.astype(str) == str(part)]  # a table that is read back has only text here


def judge(runs: pd.DataFrame) -> Finding:
    parities = _part(runs, "parities")
    corrected, summary = judge_failure_rate(
        runs.drop(parities.index),
        "its true error exceeds ε or, in part 2, its list of sets is wrong or it asks more queries "
        "than the corrected form allows",
        ["part", "bits"],
    )
    if not (from_examples := _part(runs, 1)).empty:
        summary += f" Part 1: {describe_sizes(from_examples)}"
    if parities.empty:
        return Finding(Verdict.INCONCLUSIVE, summary, corrected)
    # Some budget must be enough at every n. Each budget's cells are judged apart.
    budgets = [judge_failure_rate(own, "", ["bits"])[0] for _, own in parities.groupby("budget")]
    if set(budgets) != {Verdict.REFUTED}:
        return Finding(Verdict.INCONCLUSIVE, f"Not every budget failed. {summary}", corrected)
    beyond = parities[parities.bits > parities.budget]
    failed = (
        "Parities have M = 1, yet with each fixed budget of queries (up to "
        f"{parities.budget.max():,.0f}) the best possible learner failed once n exceeded the "
        f"budget, in {beyond.failures.sum():,.0f} of {beyond.trials.sum():,.0f} trials."
    )
    headline = (
        "Corollary 5.5 learns a function that is concentrated on M sets in time poly(M, 1/ε), "
        f"which lacks a factor n. {failed}"
    )
    return Finding(
        Verdict.REFUTED, f"{failed} On the corrected form: {summary}", corrected, headline
    )


def table(runs: pd.DataFrame) -> pd.DataFrame:
    columns = {
        "degree d": ("promised_degree", "max"),
        "M": ("sparsity", "max"),
        "trials": ("trials", "sum"),
        "failures": ("failures", "sum"),
        "worst error": ("worst_true_error", "max"),
    }
    judged = runs[meets_premises(runs)].drop(_part(runs, "parities").index)
    learned = with_columns(judged, "promised_degree", "sparsity")
    return learned.groupby([learned.part.astype(str), "concept"]).agg(**columns).reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    fig, [[failures, queries, errors]] = make_panels(1, 3)
    _draw_budgets(failures, _part(runs, "parities"))
    _draw_queries(queries, _part(runs, 2))
    if not (from_examples := _part(runs, 1)).empty:
        plot_errors(errors, from_examples, first_series=4)
    return with_legend(fig, columns=3)


def _draw_budgets(axes: Axes, runs: pd.DataFrame) -> None:
    axes.set(
        xlabel="input bits n", ylabel="share of trials failed", title="No budget suits every n"
    )
    if runs.empty:
        return
    rates = runs.assign(rate=runs.failures / runs.trials)
    for series, (budget, cell) in enumerate(rates.groupby("budget"), 1):
        size = max(3.5, 9 - 2 * series)  # so that no marker hides another
        plot_curve(
            axes, cell, "bits", "rate", series, label=f"{budget:,.0f} queries", markersize=size
        )
    set_log_scale(axes, "x")


def _draw_queries(axes: Axes, runs: pd.DataFrame) -> None:
    axes.set(xlabel="input bits n", ylabel="queries", title="The cost of learning a parity")
    if (parity := runs[runs.concept == "parity"].sort_values("bits")).empty:
        return
    plot_curve(axes, parity, "bits", "queries", label="our search")
    plot_bound(axes, parity.bits, parity.allowed_queries, "the corrected form's limit")
    plot_bound(axes, parity.bits, parity.bits, "n, which any learner needs", series=2)
    set_log_scale(axes, "xy")


CLAIM = Claim(
    title="Corollary 5.5: learning from concentration",
    statement="(1) If every function of a class is ε/2-concentrated up to degree d, random "
    "examples learn the class in time n^O(d) poly(1/ε). (2) If every one is ε/4-concentrated on "
    "some M sets, membership queries learn it in time poly(M, 1/ε).",
    correction="Part 1 stands, and part 2 takes time poly(n, M, 1/ε). We hold it to the queries of "
    "the textbook Goldreich-Levin recursion, which are about 1,024 n (M/ε)² ln(nM/εδ).",
    method="The exact spectrum of each target gives the least d and the least M. Part 1 runs the "
    "Low-Degree algorithm, which is Theorem 5.4 on all sets of at most d bits. Part 2 hides the "
    "target's bits among many more, lists the sets whose coefficients reach √(ε/4M), and hands "
    "them to Theorem 5.4. That list is wrong if it leaves out weight above ε/2, has more than "
    "16M/ε sets, or names a bit that the target does not read. Against the printed form, a learner "
    "with a fixed budget of queries meets a random parity.",
    judge=judge,
    figure=figure,
    table=table,
    meets_premises=meets_premises,
    caption="Left: a fixed budget of queries fails on most parities once n exceeds it. Middle: our "
    "search stays between the least possible cost and the corrected limit. Right: part 1, where "
    "only the runs at the promised degree d are judged.",
    notes=(
        "No experiment tries every budget, but counting does. The 2ⁿ parities differ from each "
        "other on half of the cube, while q queries have only 2^q outcomes. So for ε < 1/4, any "
        "learner succeeds on a random parity with probability at most 2^(q − n). Ours reaches "
        "that: each query reveals one bit of the parity, and it guesses the rest. Theorem 5.4 does "
        "list n in its time, so this is a slip: the argument is sound once n is counted.",
        "The proof first calls f ε-concentrated on its M largest coefficients. The next step uses "
        "ε/4, which is the right value.",
        "Part 2 does not run the textbook recursion. It runs our `goldreich_levin`, which makes "
        "the same promise by hashing the spectrum, and needs far fewer queries.",
    ),
)
