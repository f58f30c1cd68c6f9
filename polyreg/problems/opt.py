"""opt: the least true error of any concept in the problem's class."""

import numpy as np

from polyreg.problems.estimate import Estimate
from polyreg.problems.problem import Problem

ROUNDING = 1e-12  # the error of a sum of probabilities


def opt_of(problem: Problem, rng: np.random.Generator) -> Estimate:
    """opt, or a bracket around it: from the Bayes error to the planted concept's error."""
    flips = problem.flips
    if flips.at_most_half and flips.mass is not None:
        return Estimate.exactly(flips.mass)
    planted = problem.true_error(problem.concept, rng)
    if problem.population is None:
        return planted if flips.at_most_half else Estimate(planted.value, 0.0, planted.high)
    bayes = problem.population.bayes_error
    if planted.value <= bayes + ROUNDING:
        return planted
    return Estimate(planted.value, bayes, planted.high)
