"""Proposition 5: the VC dimension of F, the halfspaces over N monomials.

Halfspaces over features of rank r shatter no r + 1 points: those are linearly dependent, and no
halfspace gives them the signs of the dependence. They shatter any r independent points.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import number_between, whole_number
from polyreg.cube.basis import Basis, check_degree
from polyreg.cube.bits import Bits, Floats, all_points, pack
from polyreg.cube.moments import Design
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.plotting.curves import plot_curve, set_log_scale
from polyreg.plotting.style import make_panels, with_legend
from polyreg.suite.claims.claim import Claim, Finding
from polyreg.suite.claims.verdicts import holds_if_all
from polyreg.suite.job import Config, Metrics
from polyreg.suite.learning.trials import run_trials
from polyreg.suite.streams import stream
from polyreg.theory.ding import circuit_vc_dimension

MAX_BITS, MAX_MONOMIALS = 14, 1000


def check(config: Config) -> None:
    n = whole_number("n", config["n"], 2, MAX_BITS)
    check_degree(n, whole_number("degree", config["degree"], 1), MAX_MONOMIALS)
    number_between("share", config["share"])
    whole_number("runner.missing_degrees", config["runner"]["missing_degrees"], 0, 1)
    whole_number("runner.offset", config["runner"]["offset"])
    whole_number("seed", config["seed"])
    whole_number("trials", config["trials"], 1, 10**4)


def run(config: Config) -> Metrics:
    basis = _random_basis(config)
    cube = all_points(basis.n)
    # Row S has its ones on S. These points will be shattered, and they are the AND gates' weights.
    indicators = np.array([np.isin(range(basis.n), S) for S in basis.monomials], np.uint8)
    gates, features = cube @ indicators.T >= basis.sizes, _features(basis, cube)

    degree = basis.degree - config["runner"]["missing_degrees"]
    usable = [S for S in basis.monomials if len(S) <= degree]
    learner = L1PolynomialClassifier(basis=usable, threshold="half")
    rng = stream(config, "sample")

    def misses_a_random_labelling() -> bool:
        labels = rng.integers(2, size=len(basis))
        return bool((learner.fit(indicators, labels).predict(indicators) != labels).any())

    return {
        "monomials": len(basis) - 1,
        "wrong_gates": np.count_nonzero(gates != features),
        "vc_lower": np.linalg.matrix_rank(_features(basis, indicators)),
        "vc_upper": np.linalg.matrix_rank(features),
        "missed_labellings": sum(run_trials(config, misses_a_random_labelling)),
        "printed": circuit_vc_dimension(basis.n, len(basis) - 1),
    }


def _random_basis(config: Config) -> Basis:
    """Keep the constant, and a random share of the other monomials, but at least two."""
    complete = Basis.up_to(config["n"], config["degree"])
    others = stream(config, "concept").permutation(np.arange(1, len(complete)))
    kept = others[: max(2, round(config["share"] * len(others)))]
    return complete.subset(np.sort(np.append(0, kept)))


def _features(basis: Basis, points: Bits) -> Floats:
    return Design(pack(points), basis, parities=False).rows(0, len(points))


def judge(runs: pd.DataFrame) -> Finding:
    stated = runs.monomials + runs["runner.offset"]
    is_exact = (runs.vc_lower == stated) & (runs.vc_upper == stated)
    slack = runs.printed / runs.vc_upper
    summary = (
        f"The VC dimension equals the corrected form's on {is_exact.sum()} of {len(runs)} bases, "
        f"with N from {runs.monomials.min():,.0f} to {runs.monomials.max():,.0f}. "
        "The printed n N lg N is "
        f"{slack.min():.1f} to {slack.max():.1f} times as large. The learner missed "
        f"{runs.missed_labellings.sum():,.0f} of {runs.trials.sum():,} random labellings of the "
        f"shattered sets, and the gates gave {runs.wrong_gates.sum():,.0f} wrong values."
    )
    verdict = holds_if_all((slack >= 1) & (runs.wrong_gates == 0))
    return Finding(verdict, summary, holds_if_all(is_exact & (runs.missed_labellings == 0)))


def table(runs: pd.DataFrame) -> pd.DataFrame:
    largest = runs.loc[runs.groupby("n").monomials.idxmax()]
    names = {"monomials": "N", "vc_upper": "VC dimension", "printed": "n N lg N"}
    return largest[["n", "degree", *names]].round().rename(columns=names)


def figure(runs: pd.DataFrame) -> Figure:
    fig, [[axes]] = make_panels()
    plot_curve(axes, runs, "monomials", "vc_upper", label="exact: N + 1")
    for series, (n, bases) in enumerate(runs.groupby("n"), 1):
        plot_curve(axes, bases, "monomials", "printed", series, label=f"printed, {n} bits", ls="--")
    axes.set(xlabel="monomials N", ylabel="VC dimension")
    set_log_scale(axes, "xy")
    return with_legend(fig, columns=2)


CLAIM = Claim(
    title="Proposition 5: the VC dimension of the hypotheses",
    statement="A halfspace over N monomials on n bits is a two-level threshold circuit of N + 1 "
    "gates, so the class F of these halfspaces has VC dimension O(n N log N). The *VC dimension* "
    "is the size of the largest set of points that F *shatters*: labels in every possible way.",
    correction="The statement is true, and can be sharpened. The first level of the circuit is "
    "fixed, so the VC dimension is exactly N + 1, where N leaves out the constant.",
    method="A run keeps all or a random share of the monomials up to a degree. Their rank on the "
    "cube, with the constant, limits the VC dimension from above. Their rank on the points whose "
    "ones are a monomial's variables limits it from below, and the learner fits random labellings "
    "of those points. The first level's gates are compared with the monomials on the whole cube.",
    judge=judge,
    figure=figure,
    table=table,
    caption="The exact VC dimension does not depend on the number of bits. The printed bound, "
    "taken as n N lg N, does, and lies far above it.",
    notes=(
        "No experiment can refute a hidden constant. We test the constant 1 with base 2, for "
        "N ≥ 2; at N = 1 the formula gives 0.",
    ),
)
