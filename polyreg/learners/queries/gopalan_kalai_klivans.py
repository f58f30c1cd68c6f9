"""Gopalan, Kalai and Klivans (2008): agnostic learning of decision trees from membership queries.

This is L1 regression over sparse polynomials. Minimise E|P - F|, where F = (-1)^f, over all P whose
Fourier coefficients have an L1 norm of at most s. That convex set holds every tree with s leaves,
so the least loss is at most 2 opt, and some threshold on the best P errs at most opt.

The method is projected subgradient descent. The subgradient sign(P - F) has 2^n coefficients, but
queries find the heavy ones. Projection moves all coefficients towards 0 by the same amount, which
keeps P sparse.

The paper's number of steps and 1/threshold are polynomials in s/epsilon that are too large to run.
Here both are parameters, so a fit has no proved guarantee. Step j has length 1/j, the search is
that of `sparse_spectrum`, and the result is the iterate and cutoff that do best on random examples.
"""

from math import ceil, copysign, log

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.cube.bits import Floats, Words, unpack
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.randomness import RandomState
from polyreg.cube.sample import Sample
from polyreg.learners.queries.common.learner import SparseSignLearner
from polyreg.learners.queries.common.signals import (
    Signal,
    Spectrum,
    coefficients_of,
    evaluate,
    heavy_part,
    signs,
)
from polyreg.learners.queries.common.spectrum_search import SpectrumSearch, checked_threshold
from polyreg.learners.thresholds import best_threshold, margins
from polyreg.problems.oracles import Oracle
from polyreg.solvers.l1 import mean_loss

MAX_STEPS = 10_000
MIN_EPSILON = 0.005


class GopalanKalaiKlivans(SparseSignLearner):
    """Learn any function from queries, aiming at the error of its best small decision tree.

    Parameters
    ----------
    size : int, default=16
        The number of leaves of the trees to compete with.
    steps : int, default=20
        The number of subgradient steps, at most 10,000.
    threshold : float, default=1/16
        Each step uses the subgradient's coefficients of at least this absolute value.
    epsilon : float, default=0.1
        The accuracy of the random sample that chooses among the iterates, at least 0.005.
    delta : float, default=0.05
        The probability allowed for that sample to be less accurate.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the random queries.

    Attributes
    ----------
    coefficients_ : dict
        The hypothesis is the sign of this sum of parities, `{tuple of variables: coefficient}`.
        Like (-1)^f, it is positive where the label is 0.
    losses_ : list of float
        E|P - F| / 2 after each step, measured on that sample.
    queries_, examples_ : int
        The numbers of membership queries and of random examples that the fit used.

    Examples
    --------
    >>> import numpy as np
    >>> def f(X):
    ...     return np.where(X[:, 0], X[:, 1], X[:, 2])
    >>> learner = GopalanKalaiKlivans(size=4, steps=3, random_state=0).fit_oracle(f, n=20)
    >>> learner.predict([[1] * 20, [0] * 20]).tolist()
    [1, 0]
    """

    def __init__(
        self,
        size: int = 16,
        *,
        steps: int = 20,
        threshold: float = 1 / 16,
        epsilon: float = 0.1,
        delta: float = 0.05,
        random_state: RandomState = None,
    ) -> None:
        self.size = size
        self.steps = steps
        self.threshold = threshold
        self.epsilon = epsilon
        self.delta = delta
        self.random_state = random_state

    def check(self, n: int) -> None:
        whole_number("size", self.size, 1)
        whole_number("steps", self.steps, 1, MAX_STEPS)
        checked_threshold(self.threshold)
        number_between("epsilon", self.epsilon, MIN_EPSILON, 1)
        super().check(n)

    def measurements(self) -> dict[str, float]:
        return super().measurements() | {"objective": min(self.losses_)}

    def _fit(self, oracle: Oracle, rng: np.random.Generator) -> None:
        m = ceil(8 * (log(2 * self.steps) - log(self.delta)) / self.epsilon**2)
        words, labels = oracle.draw(m, rng)
        sample = Sample.of(unpack(words, oracle.n), labels)
        iterate = best = Polynomial.of_parities(oracle.n, {})
        losses, least_error = [], np.inf
        for step in range(1, int(self.steps) + 1):
            iterate = self._descend(iterate, 1 / step, oracle, rng)
            fitted = (1 - evaluate(iterate, sample.words)) / 2  # in 0/1 units
            losses.append(mean_loss(sample, fitted))
            cutoff = best_threshold(fitted, sample)
            if (error := sample.error(margins(fitted, cutoff) >= 0)) <= least_error:
                # Shift the constant term, so that the threshold on the sum becomes 0.
                best, least_error = _plus(iterate, {(): 2 * cutoff - 1}), error
        self._set_polynomial(best)
        self.losses_ = losses

    def _descend(
        self, iterate: Polynomial, rate: float, oracle: Oracle, rng: np.random.Generator
    ) -> Polynomial:
        """Take one step along the heavy coefficients of the negative subgradient, and project."""

        def negative_subgradient(words: Words) -> Floats:
            return np.sign(margins(signs(oracle.query(words)) - evaluate(iterate, words), 0))

        search = SpectrumSearch(Signal(oracle.n, negative_subgradient), rng)
        search.find_heavy(self.threshold)
        heavy = heavy_part(search.coefficients, 3 * self.threshold / 4)
        return project_onto_l1_ball(_plus(iterate, {S: rate * heavy[S] for S in heavy}), self.size)


def project_onto_l1_ball(polynomial: Polynomial, radius: float) -> Polynomial:
    """Return the nearest polynomial whose coefficients have an L1 norm of at most `radius`."""
    sizes = np.sort(np.abs(polynomial.weights))[::-1]
    shrinkage = max(0, ((np.cumsum(sizes) - radius) / np.arange(1, len(sizes) + 1)).max())
    terms = coefficients_of(polynomial).items()
    shrunk = {S: w - copysign(shrinkage, w) for S, w in terms if abs(w) > shrinkage}
    return Polynomial.of_parities(polynomial.n, shrunk)


def _plus(polynomial: Polynomial, change: Spectrum) -> Polynomial:
    total = coefficients_of(polynomial)
    total |= {S: total.get(S, 0.0) + change[S] for S in change}
    return Polynomial.of_parities(polynomial.n, total)
