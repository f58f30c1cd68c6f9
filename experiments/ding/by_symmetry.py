"""L1 regression on a DNF's dual distribution, with unlimited examples and on hundreds of bits.

The distribution is unchanged when the bits of one term are permuted. The L1 loss is convex, so
averaging a best polynomial over those permutations gives a best polynomial again. By Minsky and
Papert, that average is a polynomial of no higher degree in the numbers of ones in the terms. So the
regression needs one variable for each term, in place of n.

With two or more terms the best polynomial may not be unique, and the others may err differently.
None of them errs more than their common loss.
"""

from functools import reduce

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from scipy.optimize import linprog

from polyreg.checks import number_between, whole_number
from polyreg.concepts.dnf import DNFs
from polyreg.cube.bits import Floats
from polyreg.cube.sample import Sample
from polyreg.errors import InputError, SolverError
from polyreg.learners.thresholds import best_threshold, margins
from polyreg.problems.dual import DualDistribution
from polyreg.solvers.l1 import mean_loss
from polyreg.suite.degrees import approximant_degree
from polyreg.suite.job import Config, Metrics


class DualByCounts(DualDistribution):
    """A dual distribution on which L1 regression is solved exactly, by symmetry."""

    def regress(self, degree: int) -> tuple[float, float]:
        """Return the least L1 loss at this degree, and that fit's error at the best threshold."""
        sample = self._representatives()
        values = _least_absolute_fit(self._design(sample, degree), sample)
        loss = mean_loss(sample, values)
        return loss, sample.error(margins(values, best_threshold(values, sample)) >= 0)

    def _representatives(self) -> Sample:
        """Put the mass of all the points with the same numbers of ones on one of them."""
        points = (np.arange(self.width) < self._counts[:, :, None]).reshape(-1, self.n)
        is_true = (self._counts == self.width).any(axis=1)
        ones = self._masses * np.where(is_true, 1 - self._rates, self._rates)
        return Sample.merged(points.view(np.uint8), self._masses - ones, ones)

    def _design(self, sample: Sample, degree: int) -> Floats:
        """Evaluate a basis of the polynomials of the counts: products of Chebyshev's."""
        counts = sample.points.reshape(-1, self.terms, self.width).sum(axis=2)
        most = min(degree, self.width)
        of_each_term = chebvander(2 * counts.T.astype(float) / self.width - 1, most)
        powers = np.indices((most + 1,) * self.terms).reshape(self.terms, -1)
        powers = powers[:, powers.sum(axis=0) <= degree]
        factors = (values[:, own] for values, own in zip(of_each_term, powers, strict=True))
        return np.asarray(reduce(np.multiply, factors))


def _least_absolute_fit(design: Floats, sample: Sample) -> Floats:
    """Return the values of the combination of columns that has the least L1 loss.

    This solves the dual program. Each point has a variable for each label, bounded by its mass,
    and together they must be orthogonal to the columns. The multipliers are the coefficients.
    """
    masses, labels = np.append(sample.zeros, sample.ones), np.repeat([0, 1], len(sample))
    result = linprog(
        -labels,
        A_eq=np.tile(design.T, 2),
        b_eq=np.zeros(design.shape[1]),
        bounds=np.column_stack([-masses, masses]),
    )
    if not result.success:
        raise SolverError(f"the regression on counts failed: {result.message}")
    return np.asarray(design @ -result.eqlin.marginals)


def run(config: Config) -> Metrics:
    """Fit at the learner's degree, and at the degree that the distribution is aimed at."""
    marginal, learner = config["marginal"], config["learner"]
    if "tilt" not in marginal or learner.get("box") or learner.get("threshold") != "best":
        raise InputError("regression by symmetry needs marginal=dual and learner=approximant")
    dual = DualByCounts(config["n"], marginal["degree"], marginal["terms"], marginal["tilt"])
    epsilon = number_between("epsilon", config["epsilon"], strictly=True)
    constructed = approximant_degree(DNFs(dual.terms, dual.width), dual.n, epsilon)
    degree = learner["degree"]
    degree = constructed if degree == "approximant" else whole_number("learner.degree", degree)
    loss, error = dual.regress(degree)
    return {
        "opt": dual.opt,
        "degree": degree,
        "objective": loss,
        "true_error": error,
        "attacked_error": dual.regress(dual.degree)[1],
        "premises_met": float(degree >= constructed),
    }
