"""The matrix of the unboxed program, with a penalty on every coefficient but the constant.

The term penalty * |g| is the loss of one more example, with the mass `penalty` and the residual
-g. So the matrix B becomes the design matrix A stacked on the identity, and the dual constraint
A'y = 0 becomes A'y + u = 0 with |u| <= penalty. This B has full column rank, however the monomials
depend on each other.
"""

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.moments import Design
from polyreg.solvers.regression.programs import UnboxedProgram
from polyreg.solvers.regression.spaces import DenseMatrix, Matrix

MAX_DENSE = 100_000  # entries. Below this, a product costs less than setting up a faster method


def penalised_matrix(design: Design) -> Matrix:
    """Stack the design matrix on one row for each coefficient but the constant."""
    stacked, rows = _Stacked(design), len(design.words) + len(design.basis) - 1
    return stacked if rows * len(design.basis) > MAX_DENSE else DenseMatrix(stacked.rows(0, rows))


class _Stacked:
    def __init__(self, design: Design) -> None:
        self._design, self._points = design, len(design.words)

    def values(self, coefficients: Floats) -> Floats:
        return np.concatenate([self._design.values(coefficients), coefficients[1:]])

    def moments(self, weights: Floats) -> Floats:
        moments = self._design.moments(weights[: self._points])
        moments[1:] += weights[self._points :]
        return moments

    def gram(self, weights: Floats) -> Floats:
        gram = self._design.gram(weights[: self._points])
        gram.reshape(-1, order="F")[len(gram) + 1 :: len(gram) + 1] += weights[self._points :]
        return gram

    def rows(self, start: int, stop: int) -> Floats:
        count = len(self._design.basis)
        first, last = max(start - self._points, 0), min(stop - self._points, count - 1)
        below = np.eye(max(last - first, 0), count, first + 1)
        return np.vstack([self._design.rows(start, stop), below]) if start < self._points else below


class WarmStartedProgram(UnboxedProgram):
    """A program that can start from a nearly optimal solution, which need not be feasible."""

    def start_near(self, dual: Floats, mu: float) -> None:
        """Move to a point near `dual` that has x z = s t = mu * (the barrier weight).

        There t - z is not quite the residual b - p. Newton's steps remove the difference.
        """
        masses, residuals, goal = self._masses, self.point[3] - self.point[2], mu * self.barrier
        # Where a point has both labels, the lighter example takes what the heavier leaves over.
        left_over = (dual - 2 * (self._labels * masses)[: len(dual)])[self._mixed]
        lighter = np.clip(left_over, -masses[len(dual) :], masses[len(dual) :])
        y = np.concatenate([dual, lighter])
        y[self._mixed] -= lighter
        margin = np.minimum(goal / (np.abs(residuals) + np.sqrt(goal / masses)), masses)
        y = np.clip(y, margin - masses, masses - margin)
        self.point[:2] = masses + y, masses - y
        self.point[2:] = goal / self.point[:2]
        self._mismatch = residuals - (self.point[3] - self.point[2])

    def solve(self, gradient: Floats) -> tuple[Floats, Floats]:
        return super().solve(gradient - self._mismatch)

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        super().advance(change, x_step, z_step)
        self._mismatch *= 1 - z_step
