"""Goldreich and Levin's theorem, by the textbook recursion and by our search."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import number_between, one_of, whole_number
from polyreg.cube.basis import Monomial
from polyreg.cube.bits import Bits, all_points, random_points, table_indices
from polyreg.learners.queries.common.signals import (
    Signal,
    Spectrum,
    coefficients_of,
    heavy_part,
    sets_of_rows,
)
from polyreg.learners.queries.goldreich_levin import goldreich_levin
from polyreg.learners.queries.prefix_search import heavy_sets, pairs_per_level, prefix_search
from polyreg.plotting.curves import plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.problems.oracles import Oracle
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import judge_failure_rate
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import run_trials, trial_count
from polyreg.suite.streams import Streams
from polyreg.theory.fourier import spectrum

from ..common.wrong_searches import search_at_random_points

INPUTS = 7  # of the function that `draw_target` hides
NAMES = {"textbook": "textbook recursion", "ours": "our search"}


def _with_too_few_pairs(
    f: Oracle, n: int, threshold: float, delta: float, rng: np.random.Generator
) -> list[Monomial]:
    """Estimate the weights to within threshold^2, and not a quarter of that."""
    return heavy_sets(Signal.of(f), threshold, pairs_per_level(n, threshold, delta) // 16, rng)


def _without_chosen_queries(
    f: Oracle, n: int, threshold: float, delta: float, rng: np.random.Generator
) -> Spectrum:
    found = coefficients_of(search_at_random_points(f, threshold, rng))
    return heavy_part(found, 3 * threshold / 4)


SEARCHES: dict[str, Callable[..., Collection[Monomial]]] = {
    "textbook": prefix_search,
    "ours": goldreich_levin,
    "too_few_pairs": _with_too_few_pairs,
    "random_points": _without_chosen_queries,
}


def draw_target(n: int, rng: np.random.Generator) -> tuple[Oracle, Spectrum]:
    """Draw a function with coefficients of sizes 1/2, 1/4 and 1/8 on long, unrelated sets.

    It is a fixed decision tree on 7 independent random parities. Returns it with its spectrum.
    """
    y = all_points(INPUTS).T
    table = np.where(y[0], y[1], np.where(y[2], y[3], np.where(y[4], y[5], y[6])))
    full_rank = np.hstack([np.eye(INPUTS), random_points(INPUTS, n - INPUTS, rng)])
    parities = rng.permutation(full_rank, axis=1).astype(np.float32)

    def f(points: Bits) -> Bits:
        sums = (points @ parities.T).astype(np.int32)
        labels: Bits = table[table_indices((sums & 1).astype(np.uint8))]
        return labels

    sets = sets_of_rows((all_points(INPUTS) @ parities % 2).astype(np.uint8))
    return Oracle(f, n), dict(zip(sets, spectrum(table).tolist(), strict=True))


def check(config: Config) -> None:
    one_of("search", config["search"], SEARCHES)
    whole_number("n", config["n"], INPUTS, 10_000)
    number_between("threshold", config["threshold"], 0.01, 0.5)
    number_between("delta", config["delta"], strictly=True)
    trial_count(config)


def run(config: Config) -> Metrics:
    n, threshold, streams = int(config["n"]), config["threshold"], Streams(config)

    def trial() -> tuple[bool, int]:
        f, exact = draw_target(n, streams["concept"])
        found = SEARCHES[config["search"]](f, n, threshold, config["delta"], streams["learner"])
        wanted, allowed = heavy_part(exact, threshold), heavy_part(exact, threshold / 2)
        return not wanted.keys() <= set(found) <= allowed.keys(), f.queries

    is_wrong, queries = zip(*run_trials(config, trial), strict=True)
    return {"failures": sum(is_wrong), "queries": float(np.mean(queries))}


def _queries_by_search(runs: pd.DataFrame) -> pd.DataFrame:
    means = runs.pivot_table("queries", ["threshold", "n"], "search")
    return means.reindex(columns=list(NAMES)).dropna()


def judge(runs: pd.DataFrame) -> Finding:
    fails_if = "its list lacks a coefficient of size t, or holds one below t/2"
    verdict, summary = judge_failure_rate(runs, fails_if, ["search", "threshold"])
    if (queries := _queries_by_search(runs)).empty:
        return Finding(verdict, summary)
    ratios = queries.textbook / queries.ours
    comparison = (
        f"On targets with 22 nonzero coefficients and up to {runs.n.max()} bits, the textbook "
        f"Goldreich–Levin recursion took {ratios.min():,.0f} to {ratios.max():,.0f} times the "
        "queries of our search, for the same guarantee."
    )
    headline = (
        "Our query learners find the large Fourier coefficients by a search of our own. "
        f"{comparison} Such sparse targets favour our search, and the recursion ran with the "
        "worst-case constants of its proof."
    )
    return Finding(verdict, f"{summary} {comparison}", headline=headline)


def table(runs: pd.DataFrame) -> pd.DataFrame:
    queries = _queries_by_search(runs).round().astype(int).rename(columns=NAMES)
    return queries.add_prefix("queries of: ").reset_index()


def figure(runs: pd.DataFrame) -> Figure:
    fig, ((by_bits, by_threshold),) = make_panels(1, 2, sharey=True)
    threshold, n = runs.threshold.max(), runs.n.min()
    for series, (search, part) in enumerate(runs.groupby("search", sort=False)):
        label = NAMES.get(search, search)
        plot_curve(by_bits, part[part.threshold == threshold], "n", "queries", series, label=label)
        plot_curve(by_threshold, part[part.n == n], "threshold", "queries", series)
    by_bits.set(title=f"Threshold {threshold:g}", xlabel="number of bits n", ylabel="queries")
    by_threshold.set(title=f"{n} bits", xlabel="threshold t")
    for axes, ticks in ((by_bits, runs.n), (by_threshold, runs.threshold)):
        set_log_scale(axes, "xy")
        axes.set_xticks(ticks.unique())
    return with_legend(fig)


CLAIM = Claim(
    title="Goldreich and Levin's theorem, by the textbook and by our search",
    statement="With probability 1 − δ, poly(n, 1/t) log(1/δ) queries to any function give a list "
    "that holds every Fourier coefficient of size at least t, and none below t/2. The lecture "
    "uses this for Corollary 5.5 and for the table's entries with queries.",
    method="A target is a decision tree on 7 random parities. Its spectrum is known exactly: "
    "2 coefficients of size 1/2, 4 of size 1/4 and 16 of size 1/8, on long and unrelated sets. "
    "The textbook recursion, `prefix_search`, groups the sets by their first k variables. It "
    "estimates each group's weight from pairs of queries, and splits the heavy groups further. "
    "Our search, `goldreich_levin`, hashes the coefficients into bins, decodes the heavy bins, "
    "and then proves its list by tests on fresh queries.",
    judge=judge,
    figure=figure,
    table=table,
    caption="Mean queries of the two searches, on the same targets. The recursion takes about "
    "n/t⁴ times a logarithm, whatever the target is. Our search adapts to the target.",
    notes=(
        "Five query learners share one search of our own: `goldreich_levin` itself, "
        "`KushilevitzMansour`, `Mansour`, `HarmonicSieve` and `GopalanKalaiKlivans`. Their papers "
        "use the recursion. So the query counts elsewhere in this report are those of our search, "
        "and one fault in it would touch all five. Only the first two prove their lists.",
        "Sparse targets favour our search, and the recursion runs with the worst-case constants "
        "of its proof. The ratio compares two guarantees, and not the fewest queries that work.",
    ),
)
