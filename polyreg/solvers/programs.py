"""The two linear programs of L1 regression, in the form that the interior-point method takes.

Both look for q = p - 1/2 = B h, and for a dual vector y with B'y = 0. In both, Newton's equations
read dy = -D dq - (a known vector), so B'(y + dy) = 0 is a least-squares problem with weights D.
"""

import numpy as np
from scipy.linalg import lapack

from polyreg.cube.bits import Floats
from polyreg.cube.sample import Sample
from polyreg.errors import SolverError
from polyreg.solvers.interior_point import P
from polyreg.solvers.spaces import Space, solve_factored

NEGLIGIBLE_MASS = 1e-14  # the most that is added, in all, to keep tiny masses from underflowing


class NormalEquations:
    """Solves B' D B dh = B' v.

    Near a degenerate optimum the matrix is singular to working precision. A slightly larger
    diagonal then holds h still in the directions that no longer matter.
    """

    def __init__(self, space: Space) -> None:
        self._matrix, self._ridge = space.matrix, 1e-15

    def factor(self, weights: Floats) -> None:
        while self._ridge < 1:
            self._factor = gram = self._matrix.gram(weights)
            gram.reshape(-1, order="F")[:: len(gram) + 1] *= 1 + self._ridge
            self._factor, failed = lapack.dpotrf(gram, lower=1, clean=0, overwrite_a=1)
            if not failed:
                return
            self._ridge *= 10
        raise SolverError("the normal equations of the L1 fit cannot be factored")

    def solve(self, right_side: Floats) -> tuple[Floats, Floats]:
        """Return dh and B dh."""
        change = solve_factored(self._factor, self._matrix.moments(right_side))
        return change, self._matrix.values(change)


class FreeProgram:
    """Minimise the sum of w |b - p| over the examples, through its dual

        maximise (b - 1/2) . y   subject to   B'y = 0,   -w <= y <= w.

    The bounded variable is y, and t - z is the residual b - p. A point that has mass under both
    labels is two examples. Its lighter one comes after those of all the points.
    """

    def __init__(self, sample: Sample, space: Space) -> None:
        zeros, ones = sample.zeros, sample.ones
        lighter = np.minimum(zeros, ones)
        self._rows, self._mixed = len(sample), np.flatnonzero(lighter)
        masses = np.concatenate([np.maximum(zeros, ones), lighter[self._mixed]])
        masses = np.maximum(masses, NEGLIGIBLE_MASS / len(masses))
        labels = np.where(ones > zeros, 0.5, -0.5)
        labels = np.concatenate([labels, -labels[self._mixed]])

        self.coordinates = space.least_squares((ones - zeros) / (ones + zeros) / 2)
        residuals = labels - self._spread(space.matrix.values(self.coordinates))
        self.barrier = np.maximum(masses, P["FLOOR"] / len(masses))
        margin = P["START"] * self.barrier / masses
        both = np.hypot(residuals, margin) + margin  # z + t, such that 2 z t / (z + t) = margin
        self.point = np.array([masses, masses, (both - residuals) / 2, (both + residuals) / 2])
        self._equations = NormalEquations(space)

    @property
    def dual(self) -> Floats:
        return self._collect((self.point[0] - self.point[1]) / 2)

    def factor(self, curvature: Floats) -> None:
        self._weights, self._y = 1 / curvature, (self.point[0] - self.point[1]) / 2
        self._equations.factor(self._collect(self._weights.copy()))

    def solve(self, pull: Floats) -> tuple[Floats, Floats]:
        change, dq = self._equations.solve(self._collect(self._y - self._weights * pull))
        dy = self._spread(dq)
        dy += pull
        dy *= self._weights
        return np.negative(dy, out=dy), change

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        self.coordinates += z_step * change

    def _spread(self, by_point: Floats) -> Floats:
        return np.concatenate([by_point, by_point[self._mixed]])

    def _collect(self, by_example: Floats) -> Floats:
        """Add up each point's examples, in place."""
        by_example[self._mixed] += by_example[self._rows :]
        return by_example[: self._rows]


class BoxedProgram:
    """Inside the box |b - p| is linear in p. With c = (mass of label 0) - (mass of label 1),

        minimise c . p   subject to   0 <= p <= 1.

    The bounded variable is p, and z - t = c + y.
    """

    def __init__(self, sample: Sample, space: Space) -> None:
        self._costs = costs = sample.zeros - sample.ones
        self.coordinates = np.zeros(space.rank)
        self.barrier = np.maximum(sample.zeros + sample.ones, P["BFLOOR"] / len(sample))
        half, both = np.full(len(sample), 0.5), P["BSTART"] * self.barrier
        self.point = np.array([half, half, (both + costs) / 2, (both - costs) / 2])
        self._equations = NormalEquations(space)

    @property
    def dual(self) -> Floats:
        return np.asarray(self.point[2] - self.point[3] - self._costs)

    def factor(self, curvature: Floats) -> None:
        self._y = self.dual
        self._equations.factor(curvature)

    def solve(self, pull: Floats) -> tuple[Floats, Floats]:
        change, dq = self._equations.solve(self._y - pull)
        return dq, change

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        self.coordinates += x_step * change
