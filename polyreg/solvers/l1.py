"""L1 polynomial regression, with a proof that the fit is optimal.

    minimise    the sum over the points of  zeros * |p| + ones * |p - 1|
    over        the polynomials p in the span of the basis,
    subject to  0 <= p <= 1 at every point, if `box` is set.

Here `zeros` and `ones` are a point's masses under the two labels. The steps are in `regression/`:

1. `spaces.py` removes the linear dependencies among the monomials on the sample.
2. `programs.py` states the linear program, and `interior_point.py` solves it. On a large sample,
   `warm_start.py` saves its first iterations, and `preprocessing.py` makes the others cheaper.
3. `certificate.py` turns the dual solution into a lower bound. The fit is returned as soon as that
   bound is within `MAX_GAP` of its objective.

Among polynomials with the same values on the sample, the answer is the one whose p - 1/2 has the
shortest coefficients: over parities if the basis is closed under subsets, else over 0/1 products.

The guarantee is on the objective, and not on the fitted values. Ties at 1/2 usually come out within
1e-9. They are less exact if the first runs give no proof, so that a less damped one follows.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from polyreg.cube.basis import Basis, check_degree, largest_degree
from polyreg.cube.bits import Floats
from polyreg.cube.moments import Design
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.errors import InputError, SolverError
from polyreg.solvers.regression.certificate import Proof, nominal_bound, prove
from polyreg.solvers.regression.interior_point import follow_path
from polyreg.solvers.regression.normal_equations import NormalEquations
from polyreg.solvers.regression.preprocessing import solve_reduced
from polyreg.solvers.regression.programs import BoxedProgram, UnboxedProgram
from polyreg.solvers.regression.spaces import MAX_SIDE, Space, blas_limit, space_of
from polyreg.solvers.regression.warm_start import warm_start

ACCURACY = 1e-6  # a fitted value this near to a threshold counts as equal to it
MAX_GAP = 1e-7
MAX_MONOMIALS = 1_000_000
TRY_A_PENALTY = ', and so would far more with penalty="auto" (learner=sparse)'
MAX_ITERATIONS = 300
LARGE = 500_000  # entries of B, from which a warm start and preprocessing save time
ROWS_PER_COLUMN = 4  # with fewer, a warm start gains little, and ties become less exact
CONVERGED = 1e-9  # once mu is this small, try to prove each iterate optimal
EXHAUSTED = 1e-16  # once mu is this small, further iterations cannot help
# Damping keeps rounding error from moving the fit along a flat set of optima, but can cost a proof.
DAMPINGS = 1e-11, 1e-13
MARGIN_COSTS = 2e-8, 1e-9  # how much of the bound each try of `_prove_with_margin` may give up


@dataclass(frozen=True, eq=False)
class L1Fit:
    """An optimal polynomial, and the proof that it is optimal.

    Attributes
    ----------
    polynomial : Polynomial
        The fitted p.
    values : ndarray of shape (points,)
        p at each of the sample's points.
    objective : float
        The weighted mean of |p(x) - b|.
    lower_bound : float
        No feasible polynomial has a smaller objective.
    dual : ndarray of shape (points,)
        The vector y, orthogonal to every monomial, that proves the bound.
    iterations : int
        The number of interior-point iterations.

    Examples
    --------
    >>> sample = Sample.of([[0], [1], [1], [1]], [0, 0, 1, 1])
    >>> fit = solve_l1(sample, l1_basis(n=1, degree=1), box=False)
    >>> round(fit.objective, 6), fit.gap <= 1e-7
    (0.25, True)
    """

    polynomial: Polynomial
    values: Floats
    objective: float
    lower_bound: float
    dual: Floats
    iterations: int

    @property
    def gap(self) -> float:
        """The most by which the objective can exceed the optimum."""
        return self.objective - self.lower_bound


def l1_basis(n: int, degree: int, rows: int | None = None) -> Basis:
    """Return the basis of all monomials up to a degree, if `solve_l1` can handle that many.

    Parameters
    ----------
    n : int
        The number of variables.
    degree : int
        The largest size of a monomial. A degree above n counts as n.
    rows : int, optional
        The number of distinct points, if known. Above 16,000, the limit on monomials falls from
        1,000,000 to 16,000.

    Returns
    -------
    Basis
        The monomials, by size and then lexicographically.

    Raises
    ------
    InputError
        If there are too many. The message names the degree that would fit.

    Examples
    --------
    >>> l1_basis(n=3, degree=1).monomials
    ((), (0,), (1,), (2,))
    """
    return Basis.up_to(n, check_degree(n, degree, _monomial_limit(rows or 0), TRY_A_PENALTY))


def solve_l1(sample: Sample, basis: Basis, box: bool) -> L1Fit:
    """Find the polynomial p with the least weighted mean of |p(x) - b| on a sample.

    Parameters
    ----------
    sample : Sample
        The points x, and their masses under each label b.
    basis : Basis
        The monomials that p may use, in as many variables as the sample has.
    box : bool
        Whether to require 0 <= p(x) <= 1 at every point of the sample.

    Returns
    -------
    L1Fit
        The polynomial, its objective, and a lower bound within 1e-7 of that objective.

    Raises
    ------
    SolverError
        If no such bound could be proved.

    Examples
    --------
    >>> sample = Sample.of([[0, 0], [1, 0], [0, 1], [1, 1]], [0, 1, 1, 1], [40, 30, 29, 1])
    >>> fit = solve_l1(sample, l1_basis(n=2, degree=1), box=False)
    >>> print(fit.polynomial, round(fit.objective, 6))
    x0 + x1 0.01
    """
    _check_sizes(sample, basis)
    with blas_limit(len(sample), len(basis)):
        return _first_proved_fit(sample, basis, box)


def _first_proved_fit(sample: Sample, basis: Basis, box: bool) -> L1Fit:
    design = Design(sample.words, basis, parities=basis.is_closed)
    space, zeros, ones = space_of(design), sample.zeros, sample.ones
    # The dual vector 0 proves that no polynomial beats the best function of any kind.
    proof, gap = Proof(sample.bayes_error, np.zeros(len(sample))), np.inf
    margin_costs = iter(MARGIN_COSTS if not box and _has_light_points(sample) else ())
    for coordinates, dual, iterations in _candidates(sample, space, box):
        coefficients = space.shortest_coefficients(coordinates)
        polynomial, values = polynomial_and_values(design, coefficients, box)
        objective = mean_loss(sample, values)
        goal = objective - MAX_GAP
        if proof.bound < goal and space.is_reliable:
            proof = proof.or_better(prove(zeros, ones, space, box, dual))
        # If only the rounding error at light points is in the way, look for another dual vector.
        seems_optimal = nominal_bound(zeros, ones, dual) > objective - MAX_GAP / 2
        if proof.bound < goal and seems_optimal and (cost := next(margin_costs, 0)):
            margin = cost / (np.abs(values - 0.5) + 0.5).sum()
            proof = proof.or_better(_prove_with_margin(sample, basis, margin, goal))
        if objective - proof.bound <= MAX_GAP:
            bound = min(proof.bound, objective)
            return L1Fit(polynomial, values, objective, bound, proof.dual, iterations)
        gap = min(gap, objective - proof.bound)
    cause = "" if space.is_reliable else ": the monomials are too nearly dependent on these rows"
    raise SolverError(f"the L1 fit could prove a gap of only {gap:.1e}, not {MAX_GAP:.0e}{cause}")


def _candidates(sample: Sample, space: Space, box: bool) -> Iterator[tuple[Floats, Floats, int]]:
    """Yield solutions that should be optimal, as (coordinates, dual vector, iterations so far).

    The caller stops at the first one that it can prove. If a run of the interior-point method ends
    without a proof, another starts from the beginning.
    """
    if space.rank == len(sample):  # any values can be met, so give each point its heavier label
        heavier = np.sign(sample.ones - sample.zeros) / 2
        yield space.least_squares(heavier), np.zeros(len(sample)), 0
    iterations = 0
    runs = [(False, *settings) for settings in attempts(sample, space.rank, DAMPINGS)]
    is_long = len(sample) * space.rank >= LARGE and len(sample) >= ROWS_PER_COLUMN * space.rank
    if is_long and not box and not _has_light_points(sample):
        runs.insert(0, (True, *runs[0][1:]))
    for take_shortcuts, allow_qr, damping in runs:
        equations = NormalEquations(space.matrix, space.rank, allow_qr, damping, space.metric)
        program: BoxedProgram | UnboxedProgram
        if box:
            program = BoxedProgram(sample, equations)
        else:
            mean_labels = (sample.ones - sample.zeros) / (sample.ones + sample.zeros) / 2
            program = UnboxedProgram(sample, equations, space.least_squares(mean_labels))
            if take_shortcuts:
                mu = warm_start(program, space)
                iterations, solution = solve_reduced(program, mu, sample, space, damping, CONVERGED)
                if solution:
                    yield *solution, iterations
        for mu in islice(follow_path(program), MAX_ITERATIONS):
            iterations += 1
            if mu <= CONVERGED:
                yield program.coordinates, program.dual, iterations
            if not mu > EXHAUSTED:
                break


def attempts(sample: Sample, rank: int, dampings: Iterable[float]) -> list[tuple[bool, float]]:
    """List the settings (allow_qr, damping) of the normal equations, in the order to try them.

    Damped runs never use QR. It has no damping, and the switch to it depends on the order of the
    columns, so the fit would too. Two undamped runs follow, and the one with QR is first if it is
    affordable. Light points need QR most, so they raise the budget.
    """
    can_afford_qr = len(sample) * rank**2 < (1e8 if _has_light_points(sample) else 1e6)
    return [*((False, damping) for damping in dampings), (can_afford_qr, 0), (not can_afford_qr, 0)]


def mean_loss(sample: Sample, values: Floats) -> float:
    """Return the weighted mean of |p(x) - b|, given p's values at the sample's points."""
    return float(sample.zeros @ np.abs(values) + sample.ones @ np.abs(values - 1))


def _has_light_points(sample: Sample) -> bool:
    """Say whether some point has under a thousandth of the mass of another."""
    masses = sample.zeros + sample.ones
    return bool(masses.min() < 1e-3 * masses.max())


def _monomial_limit(rows: int) -> int:
    return MAX_MONOMIALS if rows <= MAX_SIDE else MAX_SIDE


def _check_sizes(sample: Sample, basis: Basis) -> None:
    if basis.n != sample.n:
        raise InputError(f"X has {sample.n:,} columns but the basis has {basis.n:,} variables")
    limit = _monomial_limit(len(sample))
    if len(basis) > limit:
        raise InputError(
            f"the basis has {len(basis):,} monomials, and on {len(sample):,} distinct rows the "
            f"limit is {limit:,}: degree {largest_degree(basis.n, limit)} would fit{TRY_A_PENALTY}"
        )


def polynomial_and_values(
    design: Design, coefficients: Floats, box: bool
) -> tuple[Polynomial, Floats]:
    """Return p and its values on the sample, from the coefficients of p - 1/2.

    If rounding error took p out of the box, it is shrunk towards 1/2 until it fits.
    """
    centred = design.values(coefficients)
    shrink = max(2 * float(np.abs(centred).max()), 1) if box else 1
    coefficients = coefficients / shrink
    coefficients[0] += 0.5
    return Polynomial(design.basis, coefficients, design.parities), centred / shrink + 0.5


def _prove_with_margin(sample: Sample, basis: Basis, margin: float, goal: float) -> Proof:
    """Prove a bound for the unboxed program when some masses are below the dual's rounding error.

    At such a point, |y| <= mass cannot be verified. So solve again with `margin` taken off every
    mass, and without the points that have no more than that. The new dual vector has room for its
    error at each remaining point, and is exactly 0 at the others. The search stops once it proves
    `goal`.
    """
    masses = sample.zeros + sample.ones
    kept = masses > margin
    zeros, ones, share = sample.zeros[kept], sample.ones[kept], 1 - margin / masses[kept]
    reduced = Sample(sample.n, sample.words[kept], zeros * share, ones * share)
    space = space_of(Design(reduced.words, basis, parities=basis.is_closed))
    proof, full_dual = Proof(0, np.zeros(len(reduced))), np.zeros(len(sample))
    for _, dual, _ in _candidates(reduced, space, box=False) if space.is_reliable else ():
        proof = proof.or_better(prove(zeros, ones, space, False, dual))
        if proof.bound >= goal:
            break
    full_dual[kept] = proof.dual
    return Proof(proof.bound, full_dual)
