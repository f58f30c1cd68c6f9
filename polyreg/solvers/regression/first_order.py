"""A first-order method for the penalised program, whose step costs only two matrix products.

With p - 1/2 = A g, the optimal coefficients g and dual vector y are a saddle point of

    penalty * (the sum of |g|, but for the constant)  -  y . A g  -  the sum of |y - best| / 2,

where `best` is a point's mass under label 1 less that under label 0. Without the box, |y| must also
be at most the point's mass. A step of the primal-dual hybrid gradient method (PDHG) lowers this in
g, and then raises it in y. Each half is a gradient step followed by soft thresholding.

This is the restarted Halpern variant: it goes twice as far as the step, and averages the result
with the point of the last restart. If a few terms fit most examples exactly, some 100 steps reach
full precision. If the fit has to interpolate noise, the method finds the terms but then stalls.
"""

from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from polyreg.cube.bits import Floats, Words
from polyreg.cube.kernels.bitsets import column_bitsets
from polyreg.cube.kernels.compiled import vectorised
from polyreg.cube.kernels.parity_matrix import ENTRY_COST, multiply, parity_matrices
from polyreg.solvers.regression.working_set import WorkingSet

BATCH = 8  # steps between two checks of the residual
POWER_STEPS = 4  # to estimate the norm of A
FIRST_REVIEW = 100  # steps, plus one for 8 monomials, since the alternative then costs more
MIN_GAIN = 4  # from then on, twice the steps must divide the residual by this, or it has stalled
MIN_MASS = 1e-30  # so that its inverse is finite


class _Problem(NamedTuple):
    matrix: Words  # A
    transpose: Words
    masses: Floats
    best: Floats
    limits: Floats  # on |y|
    penalty: float


class FirstOrderMethod:
    """The method on a working set of parities, from the given coefficients and dual vector.

    Attributes
    ----------
    coefficients, dual : ndarray
        The result of the last step.
    residual : float
        That step's length, for a step size of 1, as a share of the penalty. It is 0 at the optimum.
    has_stalled : bool
        Whether the residual now falls so slowly that `advance` does nothing.
    step_cost : float
        The estimated nanoseconds for one step.
    """

    def __init__(
        self, working: WorkingSet, box: bool, penalty: float, coefficients: Floats, dual: Floats
    ) -> None:
        cells, count = working.cells, len(coefficients)
        columns, members = column_bitsets(cells.points), working.design.basis.members
        masses = np.maximum(cells.zeros + cells.ones, MIN_MASS)
        limits = masses / MIN_MASS if box else masses
        matrices = parity_matrices(columns, members, len(cells))
        self._problem = _Problem(
            *matrices, masses, cells.ones - cells.zeros, limits, float(penalty)
        )
        # The rows are the current point, the last restart and the result of the last step.
        self._points = np.array([np.concatenate([coefficients, dual])] * 3)
        self.coefficients, self.dual = self._points[2, :count], self._points[2, count:]
        self.step_cost = 2 * ENTRY_COST * (count + 64) * (len(cells) + 64)
        self._step_size = 0.95 / self._estimate_norm(dual)
        self._steps = self._since_restart = 0
        self._next_review, self.has_stalled = FIRST_REVIEW + count // 8, False
        self.residual = self._at_restart = self._at_review = inf

    def advance(self, goal: float, max_steps: float = inf) -> None:
        """Take steps until the residual is down to `goal`, or the method has stalled."""
        end = self._steps + max_steps
        while self.residual > goal and self._steps < end and not self.has_stalled:
            length = _take_steps(self._problem, self._points, self._step_size, self._since_restart)
            self._steps, self._since_restart = self._steps + BATCH, self._since_restart + BATCH
            self.residual = length / self._step_size / min(self._problem.penalty, 1)
            self._restart_if_due()
            if self._steps >= self._next_review:
                self.has_stalled = self.residual > self._at_review / MIN_GAIN
                self._next_review, self._at_review = 2 * self._steps, self.residual

    def _restart_if_due(self) -> None:
        """Restart once the residual has fallen fivefold, or after a third of all steps so far."""
        diverges = self.residual > 2 * self._at_restart  # the norm was underestimated
        if diverges:
            self._step_size *= 0.7
        if (
            diverges
            or self.residual < self._at_restart / 5
            or self._since_restart > self._steps / 3
        ):
            self._points[:2] = self._points[2]
            self._since_restart, self._at_restart = 0, self.residual

    def _estimate_norm(self, dual: Floats) -> float:
        """Estimate the norm of sqrt(masses) A by power iteration. The constant's column has 1."""
        matrix, transpose, masses, *_ = self._problem
        for _ in range(POWER_STEPS):
            moments = multiply(transpose, dual)[: len(self.coefficients)]
            length = max(sqrt(np.square(moments).sum()), MIN_MASS)
            dual = masses * multiply(matrix, moments / length)[: len(masses)]
        return sqrt(max(length, 1))


@vectorised
def _take_steps(problem: _Problem, points: Floats, size: float, since_restart: int) -> float:
    """Take `BATCH` steps in place, and return the length of the last one."""
    matrix, transpose, masses, best, limits, penalty = problem
    count = matrix.shape[1]
    g, g_restart, g_new = points[0, :count], points[1, :count], points[2, :count]
    y, y_restart, y_new = points[0, count:], points[1, count:], points[2, count:]
    reflected, squares = np.empty(count), 0.0
    for step in range(since_restart, since_restart + BATCH):
        share, squares = 1 / (step + 2), 0.0  # the share of the last restart in the average
        moments = multiply(transpose, y)
        for j in range(count):
            moved, threshold = g[j] + size * moments[j], size * penalty if j else 0.0
            g_new[j] = new = moved - min(max(moved, -threshold), threshold)
            squares += (new - g[j]) * (new - g[j])
            reflected[j] = 2 * new - g[j]
            g[j] = (1 - share) * reflected[j] + share * g_restart[j]
        values = multiply(matrix, reflected)
        for i in range(len(y)):
            moved, threshold = y[i] - size * masses[i] * values[i], size * masses[i] / 2
            moved -= min(max(moved - best[i], -threshold), threshold)
            y_new[i] = new = min(max(moved, -limits[i]), limits[i])
            squares += (new - y[i]) * (new - y[i]) / masses[i]
            y[i] = (1 - share) * (2 * new - y[i]) + share * y_restart[i]
    return sqrt(squares)
