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
NEAR = 2e-3  # below this residual the terms are known, and slow progress will not speed up again
MIN_GAIN = 4  # progress is slow unless twice the steps divide the residual by this
MIN_MASS = 1e-30  # so that its inverse is finite


class _Problem(NamedTuple):
    matrix: Words  # A
    transpose: Words
    means: Floats  # of the columns of A, but 0 for the constant
    masses: Floats
    best: Floats
    best_moments: Floats  # A' best
    limits: Floats  # on |y|
    penalty: float


class FirstOrderMethod:
    """The method on a working set of parities, from the given coefficients and dual vector.

    It subtracts each column's mean, which only changes the constant's coefficient. On biased bits
    that lowers the norm of A, and so allows longer steps.

    Attributes
    ----------
    residual : float
        The length of the last step, as a share of the penalty. It is 0 at the optimum.
    has_stalled : bool
        Whether the residual falls so slowly that `advance` has given up.
    patience : int
        The steps over which progress is judged. It grows with the working set.
    step_cost : float
        The estimated nanoseconds for one step.
    """

    def __init__(
        self, working: WorkingSet, box: bool, penalty: float, coefficients: Floats, dual: Floats
    ) -> None:
        cells, count = working.cells, len(coefficients)
        columns, members = column_bitsets(cells.points), working.design.basis.members
        matrix, transpose = parity_matrices(columns, members, len(cells))
        masses, best = np.maximum(cells.zeros + cells.ones, MIN_MASS), cells.ones - cells.zeros
        means, limits = multiply(transpose, masses)[:count], masses / MIN_MASS if box else masses
        means[0] = 0
        best_moments = multiply(transpose, best)
        self._problem = _Problem(
            matrix, transpose, means, masses, best, best_moments, limits, float(penalty)
        )
        # The rows are the current point, the last restart and the result of the last step. They
        # hold g, and then u = y - best. That is 0 wherever 0 < p < 1, which makes A'u cheap.
        self._points = np.array([np.concatenate([coefficients, dual - best])] * 3)
        self._points[:, 0] += means @ coefficients
        # The product of the step sizes must be below 1 / norm^2. The box makes y travel further.
        self._g_size = 0.25 if box else 1.0
        self._y_size = 0.9 / self._g_size / self._squared_norm(dual)
        self.step_cost = 2 * ENTRY_COST * (count + 64) * (len(cells) + 64)
        self.patience = self._next_review = 100 + count // 8
        self.residual = self._at_restart = self._at_review = inf
        self.has_stalled, self._steps, self._since_restart = False, 0, 0

    def solution(self) -> tuple[Floats, Floats]:
        """Return the coefficients and the dual vector after the last step."""
        means, point = self._problem.means, self._points[2].copy()
        point[0] -= means @ point[: len(means)]
        return point[: len(means)], point[len(means) :] + self._problem.best

    def advance(self, goal: float, max_steps: float = inf) -> None:
        """Take steps until the residual is down to `goal`, or the method has stalled."""
        problem, end = self._problem, self._steps + max_steps
        while self.residual > goal and self._steps < end and not self.has_stalled:
            sizes = self._g_size, self._y_size
            length = _take_steps(problem, self._points, *sizes, self._since_restart)
            self.residual = length / min(problem.penalty, 1)
            self._steps, self._since_restart = self._steps + BATCH, self._since_restart + BATCH
            self._restart_if_due()
            if self._steps >= self._next_review:
                is_late = self.residual < NEAR or self._steps > 8 * self.patience
                self.has_stalled = is_late and self.residual > self._at_review / MIN_GAIN
                self._next_review, self._at_review = 2 * self._steps, self.residual

    def _restart_if_due(self) -> None:
        """Restart once the residual has fallen fivefold, or after a third of all steps so far."""
        progress = self.residual / self._at_restart
        if progress > 2:  # it diverges, so the norm was underestimated
            self._y_size /= 2
        if not 0.2 < progress <= 2 or self._since_restart > self._steps / 3:
            self._points[:2] = self._points[2]
            self._since_restart, self._at_restart = 0, self.residual

    def _squared_norm(self, dual: Floats) -> float:
        """Estimate it for the centred sqrt(masses) A, by power iteration. It is at least 1."""
        matrix, transpose, means, masses, *_ = self._problem
        for _ in range(POWER_STEPS):
            moments = multiply(transpose, dual)[: len(means)] - means * dual.sum()
            length = max(sqrt(moments @ moments), MIN_MASS)
            dual = masses * (multiply(matrix, moments)[: len(masses)] - means @ moments) / length
        return max(length, 1)


@vectorised
def _take_steps(
    problem: _Problem, points: Floats, g_size: float, y_size: float, since_restart: int
) -> float:
    """Take `BATCH` steps in place, and return the length of the last one."""
    matrix, transpose, means, masses, best, best_moments, limits, penalty = problem
    count = len(means)
    g, g_restart, g_new = points[0, :count], points[1, :count], points[2, :count]
    u, u_restart, u_new = points[0, count:], points[1, count:], points[2, count:]
    doubled, squares = np.empty(count), 0.0
    for step in range(since_restart, since_restart + BATCH):
        share, squares = 1 / (step + 2), 0.0  # the share of the last restart in the average
        moments, mean_value = multiply(transpose, u), 0.0
        for j in range(count):
            moments[j] += best_moments[j]
        for j in range(count):
            moved = g[j] + g_size * (moments[j] - means[j] * moments[0])
            threshold = g_size * penalty if j else 0.0
            g_new[j] = new = moved - min(max(moved, -threshold), threshold)
            squares += (new - g[j]) * (new - g[j]) / g_size
            doubled[j] = 2 * new - g[j]
            g[j] = (1 - share) * doubled[j] + share * g_restart[j]
            mean_value += means[j] * doubled[j]
        values = multiply(matrix, doubled)
        for i in range(len(u)):
            size = y_size * masses[i]
            moved = u[i] - size * (values[i] - mean_value)
            moved -= min(max(moved, -size / 2), size / 2)
            u_new[i] = new = min(max(moved, -limits[i] - best[i]), limits[i] - best[i])
            squares += (new - u[i]) * (new - u[i]) / size
            u[i] = (1 - share) * (2 * new - u[i]) + share * u_restart[i]
    return sqrt(squares)
