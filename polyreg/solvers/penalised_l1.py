"""L1 polynomial regression with a penalty on the coefficients, by column generation.

    minimise    the sum over the points of  zeros * |p| + ones * |p - 1|,
                plus penalty * (the sum of |g| over p's coefficients g, but for the constant)

The coefficients are over parities if the basis is closed under subsets, and else over products. The
dual program is that of `l1.py`, except that the dual vector y need not be orthogonal to a monomial:
its moment may be as large as the penalty. Few of these constraints bind, so each round does this:

1. Solve the program on a small working set of monomials.
2. Find the largest moments of y: first on the working set's variables, then in the whole basis.
3. If some exceed the penalty, add their monomials. If none does, y is feasible for the whole basis,
   and proves the fit optimal.

Step 1 uses the method of `regression/first_order.py`, from where the last round ended. If that
stalls with little left to add, the interior-point method takes over from its solution. Products and
tiny penalties, which are too ill conditioned for the first method, use the second throughout.

For the interior-point method, the box joins as it is needed too. A mass under both labels costs a
constant while 0 <= p <= 1, and more outside. So each round adds such a mass at the points where p
has left the box.

Every step treats all monomials alike, so reordering the columns or swapping the labels gives the
same polynomial. Monomials that agree on the whole sample share their coefficient, except that one
of lower degree takes it all. Only if over 256 monomials of one degree tie for the largest moment,
as on a handful of rows, can the order of the columns decide among them.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from math import log, sqrt

import numpy as np

from polyreg.cube.basis import Basis, Members, Monomial, check_degree
from polyreg.cube.bits import Floats
from polyreg.cube.kernels.threads import one_blas_thread
from polyreg.cube.large_moments import TIE, AllMonomials, Moments, largest_moments, scan_cost
from polyreg.cube.moments import Design
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.errors import InputError, SolverError
from polyreg.solvers import l1
from polyreg.solvers.penalised_iterates import (
    Iterate,
    first_order_iterates,
    interior_point_iterates,
)
from polyreg.solvers.regression.certificate import EPSILON, Proof, prove_penalised
from polyreg.solvers.regression.first_order import FirstOrderMethod
from polyreg.solvers.regression.spaces import MAX_SIDE
from polyreg.solvers.regression.working_set import WorkingSet

MAX_SCANNED = 10**10  # monomials
MAX_SCAN_WORK = 10**15  # monomials times distinct rows: about ten minutes on one core
ROUGH_SHARE = 0.03  # a rough first-order solution has this share of the last violation as its error
SMALL_VIOLATION = 0.01  # a stalled first-order method hands over below this share of the penalty
MIN_ADDED = 32  # a round may add this many monomials of each degree, or half as many as it has
NEARLY = 0.85  # a few monomials whose moment is this share of the penalty join each violator
SLACK = 0.95  # a monomial whose moment is below this share leaves the working set,
SMALL = 128  # unless that set is no larger than this
TIGHT = 0.98  # the interior-point method is handed the moments above this share
ZERO = 1e-7  # the solvers leave a zero coefficient below this
TINY_PENALTY = 1e-5  # below it, rounding error in the moments can spoil the usual proof


class TooManyMonomials(InputError):
    """The working set has outgrown its limit."""


def unlisted_basis(n: int, degree: int, rows: int | None = None) -> AllMonomials:
    """Return all monomials up to a degree, if `solve_penalised` can scan them on so many rows."""
    limit = min(MAX_SCANNED, MAX_SCAN_WORK // (rows or 1))
    return AllMonomials(n, check_degree(n, degree, limit))


def solve_penalised(
    sample: Sample,
    basis: Basis | AllMonomials,
    box: bool,
    penalty: float,
    start: Iterable[Monomial] = (),
    max_monomials: int = MAX_SIDE,
) -> l1.L1Fit:
    """Minimise the weighted mean of |p(x) - b|, plus a penalty on the size of p's coefficients.

    Parameters
    ----------
    sample : Sample
        The points x, and their masses under each label b.
    basis : Basis or AllMonomials
        The monomials that p may use.
    box : bool
        Whether to require 0 <= p(x) <= 1 at every point of the sample.
    penalty : float
        The positive factor of the sum of |coefficients|, without the constant.
    start : iterable of tuples, optional
        The first working set, such as the terms of the fit at a nearby penalty.
    max_monomials : int, default=16,000
        The limit on the size of the working set.

    Returns
    -------
    L1Fit
        A polynomial of only the nonzero terms. Its objective includes the penalty, and is within
        1e-7 of a lower bound that covers the whole basis.

    Raises
    ------
    SolverError
        If no such bound could be proved.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(2, size=(300, 50))
    >>> fit = solve_penalised(Sample.of(X, X[:, 7] ^ X[:, 40]), unlisted_basis(50, 3), False, 0.1)
    >>> print(fit.polynomial, round(fit.objective, 6))
    x7 + x40 - 2*x7*x40 0.05
    """
    with one_blas_thread():
        rounds = _Rounds(sample, basis, box, penalty, set(start) - {()})
        while len(rounds.monomials) <= max_monomials:
            if (fit := rounds.solve_working_set()) is not None:
                return fit
    raise TooManyMonomials(
        f"with penalty = {penalty:g}, the fit needs over {max_monomials:,} monomials at once: "
        "raise the penalty"
    )


def largest_useful_penalty(sample: Sample, basis: Basis | AllMonomials) -> float:
    """Return a penalty from which the best constant is optimal."""
    return float(largest_moments(sample, basis, _constant_dual(sample), 0, 1).sizes.max(initial=0))


class _Rounds:
    """The working set, the last solution and the extra masses, from one round to the next."""

    def __init__(
        self,
        sample: Sample,
        basis: Basis | AllMonomials,
        box: bool,
        penalty: float,
        start: set[Monomial],
    ) -> None:
        self._sample, self._basis, self._box, self._penalty = sample, basis, box, penalty
        self.monomials, self._dropped = start, set[Monomial]()
        self._extra, self._iterations = np.zeros(len(sample)), 0
        self._rng = np.random.default_rng(0)  # only to recognise equal columns
        self._is_first_order = self._is_warm = basis.is_closed and penalty >= TINY_PENALTY
        self._coefficients, self._dual = dict[Monomial, float](), _constant_dual(sample)
        self._violation = 1.0  # the share by which the largest moment was too large, up to 1
        if not start:
            self.monomials = self._worth_adding(self._scan(penalty), penalty)

    def solve_working_set(self) -> l1.L1Fit | None:
        """Return the fit if it is optimal for the whole problem. Else prepare the next round."""
        sample, gap = self._sample, np.inf
        basis = Basis.of(sample.n, self.monomials)
        working = WorkingSet.of(sample, basis, self._basis.is_closed, self._extra, self._rng)
        for iterate in self._iterates(working):
            self._record(working, iterate)
            moments = np.abs(working.design.moments(iterate.dual))[1:]
            # An iterate is only so accurate, and a smaller violation may vanish further on.
            tolerance = min(1e4 * iterate.error, 1e-5) + 1e-9
            limit = moments.max(initial=self._penalty) * (1 + tolerance) + 16 * EPSILON
            if added := self._violators_within(basis.variables, working, iterate.dual, limit):
                self._update_working_set(working, moments, added)
                return None
            found = self._scan(NEARLY * self._penalty)
            largest = found.sizes.max(initial=self._penalty)
            self._violation = min(largest / limit - 1, 1)
            if iterate.has_stalled and self._violation < SMALL_VIOLATION:
                break
            added = self._worth_adding(found, limit)
            if self._tighten_box(working, iterate) or added - self.monomials:
                self._update_working_set(working, moments, added)
                return None
            if iterate.error > l1.CONVERGED:
                continue
            polynomial, values, objective = self._nonzero_part(working, iterate.coefficients)
            proof = self._prove(largest, objective)
            if objective - proof.bound <= l1.MAX_GAP:
                bound = min(proof.bound, objective)
                return l1.L1Fit(polynomial, values, objective, bound, proof.dual, self._iterations)
            gap = min(gap, objective - proof.bound)
        if self._is_first_order:
            self._hand_over(working, moments, found)
            return None
        raise SolverError(f"the L1 fit could prove a gap of only {gap:.1e}, not {l1.MAX_GAP:.0e}")

    def _iterates(self, working: WorkingSet) -> Iterator[Iterate]:
        """Solve the program on the working set, starting from the last round's solution."""
        sample, penalty = self._sample, self._penalty
        coefficients = [self._coefficients.get(each, 0.0) for each in working.basis.monomials]
        start = np.array(coefficients), np.bincount(working.cell_of, self._dual).astype(float)
        if not self._is_first_order:
            warm_start = start if self._is_warm else None
            return interior_point_iterates(working, penalty, len(sample), warm_start)
        method = FirstOrderMethod(working, self._box, penalty, *start)
        rough_error = ROUGH_SHARE * self._violation
        return first_order_iterates(method, rough_error, scan_cost(sample, self._basis))

    def _record(self, working: WorkingSet, iterate: Iterate) -> None:
        """Keep the iterate in a form that does not depend on the working set."""
        self._coefficients = dict(zip(working.basis.monomials, iterate.coefficients, strict=True))
        self._dual = working.dual_by_point(iterate.dual, self._sample, self._extra)
        self._iterations += iterate.iterations

    def _hand_over(self, working: WorkingSet, moments: Floats, found: Moments) -> None:
        """Give the interior-point method the constraints that nearly bind, and the box's masses."""
        pairs = *zip(working.basis.monomials[1:], moments, strict=True), *zip(*found, strict=True)
        least = (TIGHT if len(self.monomials) > SMALL else NEARLY) * self._penalty
        self.monomials = {each for each, size in pairs if size > least}
        self._is_first_order, self._dropped = False, set()
        if self._box:  # leave y room to double
            masses = self._sample.zeros + self._sample.ones
            self._extra = np.maximum(np.abs(self._dual) - masses / 2, 0)

    def _scan(self, floor: float) -> Moments:
        count = len(self.monomials) + max(MIN_ADDED, len(self.monomials) // 2)
        return largest_moments(self._sample, self._basis, self._dual, floor, count)

    def _violators_within(
        self, variables: Members, working: WorkingSet, dual: Floats, limit: float
    ) -> set[Monomial]:
        """Return new monomials on the working set's variables whose moments exceed `limit`.

        This is only a shortcut. It returns none unless it costs far less than the whole scan.
        """
        within = AllMonomials(len(variables), min(self._basis.degree, len(variables)))
        cost, whole_cost = scan_cost(working.cells, within), scan_cost(self._sample, self._basis)
        if isinstance(self._basis, Basis) or 10 * cost > whole_cost:
            return set()
        found = largest_moments(working.cells, within, dual, limit, MIN_ADDED + len(working.basis))
        return {tuple(variables[list(each)].tolist()) for each in found.monomials} - self.monomials

    def _worth_adding(self, found: Moments, limit: float) -> set[Monomial]:
        """Choose the monomials to add to the working set: none, unless a moment exceeds `limit`.

        If some moments are too large to come from noise, only those monomials join. Leaving the
        others for later keeps the variables few, so that many points merge.
        """
        largest = found.sizes.max(initial=0)
        if largest <= limit:
            return set()
        by_chance = sqrt(2 * log(2 * len(self._basis)) * np.square(self._dual).sum())
        least = max(by_chance, limit) if largest > by_chance else 0
        wanted = 3 * np.count_nonzero(found.sizes > limit) + MIN_ADDED
        if wanted < len(found.sizes):  # cut there, but not through a tie
            least = max(least, min(limit, np.sort(found.sizes)[-wanted - 1] * (1 + TIE)))
        return {monomial for monomial, size in zip(*found, strict=True) if size > least}

    def _update_working_set(
        self, working: WorkingSet, moments: Floats, added: set[Monomial]
    ) -> None:
        """Add monomials, and drop the slack ones. Each may leave only once, so the rounds end."""
        pairs = zip(working.basis.monomials[1:], moments, strict=True)
        leaving = {each for each, size in pairs if size < SLACK * self._penalty} - self._dropped
        if len(self.monomials) > SMALL:
            self._dropped |= leaving
            self.monomials -= leaving
        self.monomials |= added

    def _tighten_box(self, working: WorkingSet, iterate: Iterate) -> bool:
        """Raise the extra mass wherever p is outside the box by more than mu explains."""
        if not self._box or self._is_first_order:
            return False
        mu, coefficients = iterate.error, iterate.coefficients
        tolerance = 3 * mu if mu > l1.CONVERGED else max(1000 * mu, 1e-9)
        centred = working.design.values(coefficients)[working.cell_of]  # p - 1/2 at each point
        is_outside = np.abs(centred) > 0.5 + tolerance
        usual = np.maximum(self._sample.zeros + self._sample.ones, 1 / len(self._sample))
        self._extra = np.where(is_outside, 2 * self._extra + usual / 2, self._extra)
        return bool(is_outside.any())

    def _nonzero_part(
        self, working: WorkingSet, coefficients: Floats
    ) -> tuple[Polynomial, Floats, float]:
        """Return p without its zero terms, its values on the sample, and its objective."""
        sample = self._sample
        kept = np.append(0, 1 + np.flatnonzero(np.abs(coefficients[1:]) > ZERO))
        design = Design(sample.words, working.basis.subset(kept), parities=self._basis.is_closed)
        polynomial, values = l1.polynomial_and_values(design, coefficients[kept], self._box)
        size = float(np.abs(polynomial.weights[1:]).sum())
        return polynomial, values, l1.mean_loss(sample, values) + self._penalty * size

    def _prove(self, largest_moment: float, objective: float) -> Proof:
        arguments = self._sample, self._box, self._dual, largest_moment, self._penalty
        proof = prove_penalised(*arguments, self._sample.bayes_error)
        if objective - proof.bound > l1.MAX_GAP and self._penalty < TINY_PENALTY:
            return prove_penalised(*arguments, self._unpenalised_bound)
        return proof

    @cached_property
    def _unpenalised_bound(self) -> float:
        sample, basis = self._sample, self._basis
        with suppress(InputError, SolverError):  # the basis is too large, or too ill conditioned
            listed = basis if isinstance(basis, Basis) else l1.l1_basis(basis.n, basis.degree)
            return l1.solve_l1(sample, listed, self._box).lower_bound
        return sample.bayes_error


def _constant_dual(sample: Sample) -> Floats:
    """Return a dual vector that sums to 0, and proves the error of the better constant."""
    zeros, ones = sample.zeros.sum(), sample.ones.sum()
    return np.asarray((sample.ones * zeros - sample.zeros * ones) / max(zeros, ones))
