"""The solutions of the penalised program on one working set, from rough to precise.

`penalised_l1.py` scans the basis at each of them, and stops as soon as the working set must change.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.solvers import l1
from polyreg.solvers.regression.first_order import FirstOrderMethod
from polyreg.solvers.regression.interior_point import centre, follow_path
from polyreg.solvers.regression.normal_equations import NormalEquations
from polyreg.solvers.regression.penalty import WarmStartedProgram, penalised_matrix
from polyreg.solvers.regression.programs import UnboxedProgram
from polyreg.solvers.regression.working_set import WorkingSet

ROUGH = 3e-4  # the value of mu at which a cold start first looks for violated constraints
WARM = 5e-5  # the value of mu at a warm start
DAMPING = 1e-14  # far less than in `l1.py`, since no projection repairs what it does to y


class Iterate(NamedTuple):
    """A solution on the working set. It should be optimal if its error is within `l1.CONVERGED`."""

    error: float  # mu, or the residual of the first-order method
    coefficients: Floats  # of p - 1/2
    dual: Floats  # with one entry for each cell
    iterations: int = 0  # of the interior-point method, since the iterate before
    has_stalled: bool = False


def first_order_iterates(
    method: FirstOrderMethod, rough_error: float, scan_cost: float
) -> Iterator[Iterate]:
    """Yield a rough solution, and then the best that the method reaches before it stalls."""
    method.advance(max(rough_error, l1.CONVERGED), 4 * method.patience)
    method.advance(l1.CONVERGED, scan_cost / 2 / method.step_cost)  # this may save a scan
    if method.residual > l1.CONVERGED and not method.has_stalled:
        yield Iterate(method.residual, *method.solution())
        method.advance(l1.CONVERGED)
    yield Iterate(method.residual, *method.solution(), 0, method.has_stalled)


def interior_point_iterates(
    working: WorkingSet, penalty: float, points: int, start: tuple[Floats, Floats] | None
) -> Iterator[Iterate]:
    """Yield precise solutions near `start`, which is (coefficients, dual vector), if it is given.

    Then start afresh, with a rough solution before the precise ones. The optimal dual vector is
    rarely unique. The one on the central path is short, and so has small moments outside the
    working set too. Centring first saves most of the rounds.
    """
    cells, count = working.cells, len(working.basis)
    matrix, penalty = penalised_matrix(working.design), max(penalty, 1e-13)
    # A larger barrier weight would lengthen y to keep its moments far from the penalty.
    penalty_rows = count - 1, penalty, min(1 / points, 1000 * penalty)
    if start is not None:
        coefficients, dual = start
        equations = NormalEquations(matrix, count, False, DAMPING)
        warm = WarmStartedProgram(cells, equations, coefficients, *penalty_rows)
        warm.start_near(np.append(dual, -working.design.moments(dual)[1:]), WARM)
        yield from _precise_iterates(warm, len(cells))
    for allow_qr, damping in l1.attempts(cells, count, [DAMPING]):
        equations = NormalEquations(matrix, count, allow_qr, damping)
        program = UnboxedProgram(cells, equations, np.zeros(count), *penalty_rows)
        iterations = centre(program, ROUGH)
        yield Iterate(ROUGH, program.coordinates, program.dual[: len(cells)], iterations)
        yield from _precise_iterates(program, len(cells))


def _precise_iterates(program: UnboxedProgram, cells: int) -> Iterator[Iterate]:
    iterations = 0
    for mu in islice(follow_path(program), l1.MAX_ITERATIONS):
        iterations += 1
        if mu <= l1.CONVERGED:
            yield Iterate(mu, program.coordinates, program.dual[:cells], iterations)
            iterations = 0
        if not mu > l1.EXHAUSTED:
            break
