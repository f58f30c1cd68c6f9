"""Proposition 12: every s-term DNF is close, at every input, to a polynomial of low degree."""

from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from polyreg.checks import as_fraction, number_between, whole_number
from polyreg.concepts.dnf import DNF
from polyreg.cube.bits import Bits
from polyreg.plotting.curves import plot_bound, plot_curve, plot_hline, set_log_scale
from polyreg.plotting.style import make_panels, series_style, with_legend
from polyreg.suite.claims.claim import Claim, Finding, premises_met
from polyreg.suite.claims.verdicts import holds_if_all
from polyreg.suite.job import Config, Metrics
from polyreg.theory.approximants import and_values, dnf_degree_bound, printed_dnf_degree
from polyreg.theory.composition import Approximant

from ..common.columns import with_headings
from ..common.constructions import check_construction, recipe_of

MAX_TERMS, MAX_WIDTH = 32, 1024
TERMS, WIDTH, SHARED = "formula.terms", "formula.width", "formula.shared"


def check(config: Config) -> None:
    formula = config["formula"]
    whole_number(TERMS, formula["terms"], 1, MAX_TERMS)
    whole_number(WIDTH, formula["width"], 1, MAX_WIDTH)
    number_between(SHARED, formula["shared"], 0, 0.99)
    number_between("epsilon", config["epsilon"], 1e-6, 0.5)
    check_construction(config)


def run(config: Config) -> Metrics:
    terms, width = (int(config["formula"][key]) for key in ("terms", "width"))
    epsilon, shared = config["epsilon"], int(config["formula"]["shared"] * width)
    formula, recipe = sunflower(terms, width, shared), recipe_of(config, terms, width)
    points = worst_inputs(terms, width, shared, recipe.inner)
    error, n = Approximant(formula, recipe).error_on(points), len(formula.variables)
    bound = dnf_degree_bound(terms, width, epsilon)
    return {
        "bits": n,
        "degree": recipe.degree,
        "error": float(error),
        "too_far": float(error > as_fraction(epsilon)),  # compared exactly
        "degree_bound": bound,
        "printed_degree": printed_dnf_degree(terms, n, epsilon),
        "premises_met": float(bound < n),
    }


def sunflower(terms: int, width: int, shared: int) -> DNF:
    """Build a DNF whose terms have the first `shared` bits in common, and no others."""
    own_bits = shared + np.arange(terms * (width - shared)).reshape(terms, -1)
    return DNF(tuple(tuple((j, 1) for j in [*range(shared), *own]) for own in own_bits.tolist()))


def worst_inputs(terms: int, width: int, shared: int, term_degree: int) -> Bits:
    """List inputs of the sunflower, among which the approximant has its greatest error.

    A term's polynomial depends only on its number of false literals, and the outer polynomial is
    symmetric and linear in each term's. So fix the number of false shared bits. Then on the worst
    input each term is true, or is false with its polynomial at the least or greatest value left.
    """
    own, values = width - shared, and_values(width, term_degree)
    # Entry k is the rank of a term's value at k false literals. Ranks compare faster than values.
    ranks = np.argsort(sorted(range(width + 1), key=values.__getitem__))
    false_shared_for: dict[tuple[int, ...], int] = {}  # by the extreme numbers of false literals
    for false_shared in range(shared + 1):
        false = np.arange(max(1, false_shared), false_shared + own + 1)
        extremes = false[ranks[false].argmin()], false[ranks[false].argmax()]
        false_shared_for[extremes if false_shared else (0, *extremes)] = false_shared
    points = []
    for choices, false_shared in false_shared_for.items():
        shared_bits = np.arange(shared) >= false_shared
        for counts in combinations_with_replacement(choices, terms):  # one for each term
            own_bits = np.arange(own) >= np.array(counts)[:, None] - false_shared
            points.append(np.append(shared_bits, own_bits))
    return np.array(points, np.uint8)


def judge(runs: pd.DataFrame) -> Finding:
    good = (runs.too_far == 0) & (runs.degree <= runs.degree_bound)
    several = runs[TERMS] > 1
    summary = (
        f"Of {len(runs)} formulas on up to {runs.bits.max():,.0f} bits, "
        f"{(runs[SHARED] > 0).sum()} of them with overlapping terms, {runs.too_far.sum():.0f} had "
        f"an error above ε at some input. The greatest was {(runs.error / runs.epsilon).max():.3f} "
        f"ε. The degree was at most {(runs.degree / runs.degree_bound).max():.2f} of the corrected "
        "bound."
    )
    if several.any():
        ratio = (runs.degree / runs.printed_degree)[several].max()
        summary += f" For s ≥ 2 it was at most {ratio:.2f} of the printed one with the constant 1."
    return Finding(holds_if_all(good[several]), summary, holds_if_all(good))


def _widest(runs: pd.DataFrame) -> pd.DataFrame:
    """Pick the formulas with the widest terms and the most overlap, at the least error."""
    for column, extreme in [(WIDTH, "max"), (SHARED, "max"), ("epsilon", "min")]:
        runs = runs[runs[column] == runs[column].agg(extreme)]
    return runs


def table(runs: pd.DataFrame) -> pd.DataFrame:
    names = {"epsilon": "ε", TERMS: "s", WIDTH: "w", "bits": "n", "error": "error"}
    names |= {"degree": "degree", "degree_bound": "corrected", "printed_degree": "printed"}
    return with_headings(_widest(runs).round({"printed_degree": 0}), names)


def figure(runs: pd.DataFrame) -> Figure:
    fig, ((errors, degrees),) = make_panels(1, 2)
    judged, widest = runs[premises_met(runs)], _widest(runs)
    for series, (overlap, shown) in enumerate(judged.groupby(judged[SHARED] > 0)):
        label = "overlapping terms" if overlap else "disjoint terms"
        style = series_style(series) | {"ls": "", "alpha": 0.8, "label": label}
        errors.plot(shown.degree / shown.bits, shown.error / shown.epsilon, **style)
    plot_hline(errors, 1, "allowed error")
    errors.set(xlabel="degree / bits", ylabel="greatest error / ε", ylim=(0, 1.08))
    errors.set_title("Each formula that is judged")
    lines = {
        "degree": "constructed",
        "degree_bound": "corrected bound",
        "printed_degree": "printed",
    }
    for series, (column, label) in enumerate(lines.items(), 2):
        plot_curve(degrees, widest[widest[column] > 0], TERMS, column, series, label=label)
    plot_bound(degrees, widest[TERMS], widest.bits, "the number of bits", series=1)
    degrees.set(xlabel="terms s", ylabel="degree")
    degrees.set_title(f"Terms of width {widest[WIDTH].max():,}, ε = {widest.epsilon.max():g}")
    set_log_scale(errors, "x")
    set_log_scale(degrees, "xy")
    return with_legend(fig, columns=3)


CLAIM = Claim(
    title="Proposition 12: DNF formulas have close polynomials of low degree",
    statement="Every DNF of s terms on n bits is within ε, at every input, of a polynomial of "
    "degree O(√n · s · log s · log²(1/ε)). Our ε is for outputs 0/1; the paper's ±1 doubles it.",
    method="As in the paper, polynomials that approximate the terms go into one that approximates "
    "OR, and the degree is at most the product of the two degrees. The terms are disjoint, or all "
    "share three quarters of their bits. The greatest error over all 2ⁿ inputs is computed in "
    "rationals, from the few inputs that can be the worst. No experiment can test an O(·), so the "
    "degree is held to the corrected bound, which implies the printed one for s ≥ 2. Degree n is "
    "always enough, so a run is judged only if that bound is below n.",
    judge=judge,
    figure=figure,
    table=table,
    caption="The construction uses much of the error that it is allowed, and never more (left). "
    "Its degree grows more slowly with the number of terms than the printed one, here taken with "
    "the constant 1 (right). Each term adds bits, so n grows along that axis too.",
    correction="For every s ≥ 1 and terms of width at most w, degree "
    "⌈(√s/2) ln(4/ε)⌉ · ⌈(√w/2) ln(8s/ε)⌉ is enough. That saves a factor of about √s, because each "
    "term needs only the error ε/(4s).",
    notes=(
        "The control with one degree too few survives at the default size, which leaves the "
        "verdict inconclusive. The construction takes its degrees from a proved bound on the "
        "error. On that control's two formulas the bound is cautious enough that one degree less "
        "is still within ε. So the test confirms that the degrees suffice, but cannot tell them "
        "from slightly smaller ones.",
        "Every DNF of s terms and width w comes from the one with disjoint terms, by putting "
        "literals or constants in place of its bits. That raises neither the degree nor the error, "
        "so the runs with disjoint terms cover all formulas of their size.",
        "At s = 1, log s is 0, yet every constant is 1/2 or more from x₀ somewhere. Read log 2s.",
        "The proof absorbs a log n by assuming √s > log n, which the statement leaves out. The "
        "error ε/(4s) does not depend on n, so the assumption is not needed.",
    ),
)
