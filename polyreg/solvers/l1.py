"""L1 polynomial regression, with a certificate.

    minimise    the sum over the points of  zeros * |p| + ones * |p - 1|
    over        the polynomials p in the span of the basis,
    subject to  0 <= p <= 1 at every point, if `box` is set.

Among polynomials with the same values on the sample, the answer is the one whose p - 1/2 has the
shortest coefficients: over parities if the basis is closed under subsets, else over 0/1 products.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from polyreg.cube.basis import Basis, check_degree, largest_degree
from polyreg.cube.bits import Floats
from polyreg.cube.moments import Design
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.errors import InputError, SolverError
from polyreg.solvers.interior_point import follow_path
from polyreg.solvers.normal_equations import NormalEquations
from polyreg.solvers.programs import BoxedProgram, FreeProgram
from polyreg.solvers.spaces import MAX_SIDE, Space, space_of

ACCURACY = 1e-6  # a fitted value this near to a threshold counts as equal to it
MAX_GAP = 1e-7
MAX_MONOMIALS = 1_000_000
MAX_ITERATIONS = 300
CONVERGED, EXHAUSTED = 1e-9, 1e-16  # the values of mu between which a proof is sought
REACH = 100  # where nothing else bounds an optimum, it may be this many times the size of the fit


@dataclass(frozen=True, eq=False)
class L1Fit:
    """An optimal polynomial and the proof of it. The arrays follow the sample's points."""

    polynomial: Polynomial
    values: Floats
    objective: float
    lower_bound: float
    dual: Floats  # orthogonal to the basis; unboxed, it sums mass * sign(label - p) at each point
    iterations: int

    @property
    def gap(self) -> float:
        return self.objective - self.lower_bound


def l1_basis(n: int, degree: int, rows: int | None = None) -> Basis:
    """All monomials up to `degree`, unless that is too many to fit on `rows` distinct points."""
    return Basis.up_to(n, check_degree(n, degree, _monomial_limit(rows or 0)))


def solve_l1(sample: Sample, basis: Basis, box: bool) -> L1Fit:
    """Fit to within `MAX_GAP` of the optimum, or raise `SolverError`."""
    _check_sizes(sample, basis)
    design = Design(sample.words, basis, parities=basis.is_closed)
    space, least_gap = space_of(design), np.inf
    for coordinates, dual, iterations in _candidates(sample, space, box):
        fit = _certified(sample, design, space, box, coordinates, dual, iterations)
        if fit.gap <= MAX_GAP:
            return fit
        least_gap = min(least_gap, fit.gap)
    raise SolverError(f"the L1 fit could prove a gap of only {least_gap:.1e}, not {MAX_GAP:.0e}")


def _candidates(sample: Sample, space: Space, box: bool) -> Iterator[tuple[Floats, Floats, int]]:
    """Coordinates and dual vectors that should be optimal, with the iterations spent so far."""
    if space.rank == len(sample):  # any values can be met, so give each point its heavier label
        heavier = np.sign(sample.ones - sample.zeros) / 2
        yield space.least_squares(heavier), np.zeros(len(sample)), 0
    prefer_care, iterations = _care_is_worthwhile(sample, space), 0
    for careful in (prefer_care, not prefer_care):
        equations = NormalEquations(space, careful)
        program = (BoxedProgram if box else FreeProgram)(sample, space, equations)
        for mu in islice(follow_path(program), MAX_ITERATIONS):
            iterations += 1
            if mu <= CONVERGED:
                yield program.coordinates, program.dual, iterations
            if not mu > EXHAUSTED:
                break


def _care_is_worthwhile(sample: Sample, space: Space) -> bool:
    """QR keeps light points accurate, so it may cost more when there are some."""
    masses = sample.zeros + sample.ones
    affordable = 1e8 if masses.min() < 1e-3 * masses.max() else 1e6
    return len(sample) * space.rank**2 < affordable


def _monomial_limit(rows: int) -> int:
    return MAX_MONOMIALS if rows <= MAX_SIDE else MAX_SIDE


def _check_sizes(sample: Sample, basis: Basis) -> None:
    if basis.n != sample.n:
        raise InputError(f"X has {sample.n:,} columns but the basis has {basis.n:,} variables")
    limit = _monomial_limit(len(sample))
    if len(basis) > limit:
        raise InputError(
            f"the basis has {len(basis):,} monomials, and on {len(sample):,} distinct rows the "
            f"limit is {limit:,}: degree {largest_degree(basis.n, limit)} would fit"
        )


def _certified(
    sample: Sample,
    design: Design,
    space: Space,
    box: bool,
    coordinates: Floats,
    dual: Floats,
    iterations: int,
) -> L1Fit:
    """Build the polynomial, and measure it and the dual vector afresh."""
    coefficients = space.shortest_coefficients(coordinates).copy()
    centred = design.values(coefficients)
    reach = float(np.abs(centred).max())
    if box and reach > 0.5:  # by rounding error
        coefficients, centred = coefficients / (2 * reach), centred / (2 * reach)
    length = max(float(np.linalg.norm(coefficients)), 1)
    coefficients[0] += 0.5
    values = centred + 0.5
    objective = float(sample.zeros @ np.abs(values) + sample.ones @ np.abs(values - 1))
    if not box:
        masses = sample.zeros + sample.ones
        dual = np.clip(dual, -masses, masses)
    bound = _lower_bound(sample, space, box, dual, reach)
    if space.rank < len(design.basis):
        # The monomials that were set aside as dependent may only be very nearly so.
        missed = design.moments(dual - _project(space, dual))
        bound -= float(np.linalg.norm(missed)) * REACH * length
    bound = max(sample.bayes_error, bound)
    polynomial = Polynomial(design.basis, coefficients, design.parities)
    return L1Fit(polynomial, values, objective, min(bound, objective), dual, iterations)


def _project(space: Space, vector: Floats) -> Floats:
    return space.matrix.values(space.least_squares(vector))


def _lower_bound(sample: Sample, space: Space, box: bool, dual: Floats, reach: float) -> float:
    """Weak duality, less all that the dual vector y could gain by missing A'y = 0.

    With q = p - 1/2, a point's loss plus y q is least at p = 0 or p = 1. (Unboxed, that needs
    |y| <= the point's mass.) Summing gives a bound on the objective plus y . q, and y . q = r . q
    for the projection r of y on the span of the basis.
    """
    bound = np.minimum(sample.ones - dual / 2, sample.zeros + dual / 2).sum()
    leak = np.abs(_project(space, dual))
    if box:
        return float(bound - leak.sum() / 2)
    # An optimum is no worse than the constant 1/2, so its sum of mass * |q| is at most 1. At points
    # too light for that to help, allow |q| to be REACH times the largest that was found.
    masses = sample.zeros + sample.ones
    heavy = leak <= MAX_GAP / 10 * masses
    charge = (leak[heavy] / masses[heavy]).max(initial=0)
    return float(bound - charge - leak[~heavy].sum() * REACH * max(reach, 1))
