"""Compute opt: the least true error of any concept in the problem's class.

Suppose that the planted concept f is in the class, and that the noise flips a mass rho. Then f errs
rho, and in two cases that is opt, at any n:

- No flip rate exceeds 1/2. Then no function at all errs less than f.
- Every other concept differs from f on a mass of at least 2 rho. Then each errs at least rho.

Otherwise a search is needed. Suppose that the bits are independent, and that the label depends on k
of them. A concept's error is then the mean of its errors with the other bits fixed, so fixing them
to their best values loses nothing. If the class is closed under that, opt is that of the k-cube.

Failing that, the class's search runs on the whole distribution, if its support can be enumerated.
If it cannot, opt is only bracketed, though the two ends may meet.
"""

from dataclasses import replace
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import is_up_to_date
from polyreg.concepts.base import ConceptClass
from polyreg.cube.sample import Sample
from polyreg.problems.estimate import Estimate
from polyreg.problems.problem import Problem
from polyreg.search.budget import Budget
from polyreg.search.lp_bound import solve_relaxation
from polyreg.search.optimum import EXACT
from polyreg.search.state import MIN_STEP_COST, evaluation_cost

SEARCHED_EXAMPLES = 5_000  # drawn to find a good concept, if the support cannot be enumerated
SEARCH_SHARE = 0.8  # of the budget; the rest is kept for the LP's lower bound


def compute_opt(
    problem: Problem, rng: np.random.Generator, time_limit: float | None = None
) -> Estimate:
    """Return opt, or a bracket around it whose `value` is the least error found.

    `time_limit` is in seconds of counted work (see `Budget`), so the answer does not depend on the
    machine or its load.
    """
    if problem.known_opt is not None:
        return Estimate.exactly(problem.known_opt)
    flips, budget, lower = problem.flips, Budget(time_limit), 0.0
    if problem.is_member and flips.mass is not None:
        distance = problem.marginal.min_distance(problem.concept_class.max_degree(problem.n))
        if flips.at_most_half or 2 * flips.mass <= distance:
            return Estimate.exactly(flips.mass)
        lower = max(0.0, distance - flips.mass)  # the least that any other concept errs
    if _reduces_to_few_bits(problem) and (label := problem.label_table):
        return _search(problem, label.distribution, label.labels_of(problem.concept), budget)
    if (population := problem.population) is not None:
        return _search(problem, population, problem.concept(population.points), budget)
    if not problem.is_member:
        return _search_examples(problem, rng, budget)
    return _bracket_planted(problem, lower, rng, budget)


def _reduces_to_few_bits(problem: Problem) -> bool:
    """Say whether opt is the same on the bits that the label depends on as on all n."""
    concepts = problem.concept_class
    return problem.marginal.has_independent_bits and is_closed_under_restriction(concepts)


def is_closed_under_restriction(concepts: ConceptClass) -> bool:
    """Read `closed_under_restriction`, unless a subclass has since redefined the class."""
    is_current = is_up_to_date(concepts, "closed_under_restriction", ["search", "max_degree"])
    return is_current and concepts.closed_under_restriction


def _search(problem: Problem, whole: Sample, planted: ArrayLike, budget: Budget) -> Estimate:
    """Search a whole distribution, at whose points the planted concept has the labels `planted`."""
    planted_error = inf
    with budget.share(SEARCH_SHARE):
        if problem.is_member:
            planted_error = whole.error(planted)
            budget.spend(MIN_STEP_COST + evaluation_cost(whole))
        found = problem.concept_class.search(whole, budget, planted_error)
    return _with_lp_bound(problem, whole, found.lower, min(found.upper, planted_error), budget)


def _with_lp_bound(
    problem: Problem, whole: Sample, lower: float, upper: float, budget: Budget
) -> Estimate:
    """Raise the lower end of a bracket to the LP's bound on `whole`, if the budget allows."""
    degree = problem.concept_class.max_degree(problem.n)
    can_improve = upper - lower > EXACT and degree < whole.n
    if can_improve and (fit := solve_relaxation(whole, degree, budget)):
        lower = max(lower, fit.lower_bound)
    return _bracket(lower, upper)


def _bracket(lower: float, upper: float) -> Estimate:
    return Estimate.exactly(upper) if upper - lower <= EXACT else Estimate(upper, lower, upper)


def _bracket_planted(
    problem: Problem, lower: float, rng: np.random.Generator, budget: Budget
) -> Estimate:
    """Bracket opt between the planted concept's error and the bounds that hold for any class."""
    flips = problem.flips
    if label := problem.label_table:
        whole = label.distribution
        lower, upper = max(lower, whole.bayes_error), whole.error(label.labels_of(problem.concept))
        if problem.marginal.has_independent_bits:  # fixing bits raises no polynomial's degree
            return _with_lp_bound(problem, whole, lower, upper, budget)
        return _bracket(lower, upper)
    if flips.mass is not None:
        return _bracket(lower, flips.mass)
    planted = problem.true_error(problem.concept, rng)
    return planted if flips.at_most_half else Estimate(planted.value, 0.0, planted.high)


def _search_examples(problem: Problem, rng: np.random.Generator, budget: Budget) -> Estimate:
    """Bracket opt between the Bayes error, if known, and the true error of a fitted concept."""
    honest = replace(problem, outliers=None)  # opt is measured without them
    examples = honest.examples(min(SEARCHED_EXAMPLES, 2**27 // problem.n), rng)
    found = problem.concept_class.search(Sample.of(examples.X, examples.y), budget)
    error = problem.true_error(found.concept, rng)
    bayes_error = (problem.flips.mass or 0.0) if problem.flips.at_most_half else 0.0
    # A confidence interval that ends below the Bayes error has missed, and bounds nothing.
    high = error.high if error.high > bayes_error else 1.0
    return Estimate(max(bayes_error, error.value), bayes_error, high)
