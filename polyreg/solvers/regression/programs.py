"""The two linear programs of L1 regression, as `Program`s for the interior-point method.

The columns of B are a basis of the values that the polynomials can take on the sample (see
`spaces.py`). Both programs look for the coordinates h of q = p - 1/2 = B h, and for a dual vector y
with B'y = 0. In both, Newton's equations take the form dy = -D dq - r, for a diagonal matrix D and
a known vector r. Requiring B'(y + dy) = 0 then gives the weighted least-squares problem

    B' D B dh = B'(y - r),

which `NormalEquations` solves.
"""

from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from polyreg.cube.bits import Floats, Ints
from polyreg.cube.kernels.compiled import vectorised
from polyreg.cube.sample import Sample
from polyreg.solvers.regression.normal_equations import NormalEquations

NEGLIGIBLE_MASS = 1e-13  # at most this much is added in all, so that tiny masses do not underflow
FIRST_MU = 0.15  # of the unboxed program
DUAL_LEVELS = 1024
# Just under DUAL_LEVELS. It is irrational, so that a y such as w / 2 is not midway between levels.
DUAL_SCALE = DUAL_LEVELS - np.pi / 3


class UnboxedProgram:
    """L1 regression with no bounds on p. For examples with the labels b and the masses w,

        minimise    the sum of w |b - p|    over p = 1/2 + B h.

    The interior-point method works on the dual of this:

        maximise    (b - 1/2) . y
        subject to  B'y = 0,   -w <= y <= w.

    So x = w + y and s = w - y, and t - z is the residual b - p. A point that has mass under both
    labels counts as two examples. The arrays hold the heavier example of every point, and then the
    lighter examples of those points.
    """

    def __init__(
        self,
        sample: Sample,
        equations: NormalEquations,
        start: Floats,
        penalised: int = 0,
        penalty: float = 0.0,
        penalty_barrier: float = 0.0,
    ) -> None:
        """Start from y = 0 and the coordinates `start`.

        B may end with one row for each of `penalised` coefficients (see `penalty.py`). Each such
        row is an example with the mass `penalty`, and the label q = 0.
        """
        zeros, ones = sample.zeros, sample.ones
        lighter = np.minimum(zeros, ones)
        # `_mixed` lists the points that have both labels.
        self._rows, self._mixed = len(sample) + penalised, np.flatnonzero(lighter)
        examples = len(sample) + len(self._mixed)
        parts = np.maximum(zeros, ones), np.full(penalised, penalty), lighter[self._mixed]
        masses = np.maximum(np.concatenate(parts), NEGLIGIBLE_MASS / examples)
        labels = np.where(ones > zeros, 0.5, -0.5)
        labels = np.concatenate([labels, np.zeros(penalised), -labels[self._mixed]])

        self._equations, self._labels, self._masses = equations, labels, masses
        # A barrier weight equal to the mass makes all residuals converge at the same pace. Light
        # examples get the mean mass instead, or they would stay near their bounds and block the
        # steps. The cap keeps z and t small enough for their difference to be accurate.
        self.barrier = np.clip(1 / examples, masses, 1000 * masses)
        self.barrier[len(sample) : self._rows] = penalty_barrier
        self.coordinates, self.point = start, np.empty((4, len(masses)))
        self.move_to_path(FIRST_MU)
        self.point[:2] = masses  # y = 0 is off the path, but it has B'y = 0

    @property
    def dual(self) -> Floats:
        """The dual vector y, with one entry for each point."""
        return self._sum_by_point((self.point[0] - self.point[1]) / 2)

    def factor(self, curvature: Floats) -> None:
        self._weights, self._y = 1 / curvature, self.dual
        self._equations.factor(self._sum_by_point(self._weights.copy()))

    def solve(self, gradient: Floats) -> tuple[Floats, Floats]:
        change, dq = self._equations.solve(
            _right_side(self._y, self._weights, gradient, self._mixed)
        )
        return _dual_change(dq, self._weights, gradient, self._mixed), change

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        self.coordinates += z_step * change

    def central_dual(self, fitted: Floats, mu: float) -> tuple[Floats, Floats]:
        """Return the y that is central for the fitted values q, and -dy/dq, for each point.

        Each y is rounded to a multiple of w / `DUAL_LEVELS` (see `warm_start.py`).
        """
        dual, curvature = _central_dual(self._residuals(fitted), self._masses, self.barrier, mu)
        return self._sum_by_point(dual), self._sum_by_point(curvature)

    def move_to_path(self, mu: float) -> None:
        """Keep the coordinates, and set x z = s t = mu * barrier. This ignores B'y = 0."""
        fitted = self._equations.matrix.values(self.coordinates)
        residuals, margin = self._residuals(fitted), mu * self.barrier / self._masses
        total = np.sqrt(residuals**2 + margin**2) + margin  # z + t, such that x + s = 2 w
        self.point[2:] = (total - residuals) / 2, (total + residuals) / 2
        self.point[0] = self._masses * (1 + residuals / total)
        self.point[1] = 2 * self._masses - self.point[0]

    def label_residuals(self, fitted: Floats) -> Floats:
        """Return b - p at each point that has one label b, and 0 at those that have both."""
        residuals = self._labels[: self._rows] - fitted
        residuals[self._mixed] = 0
        return residuals

    def restricted(self, kept: NDArray[np.bool_], equations: NormalEquations) -> Self:
        """Copy the program for the `kept` points, which must include all that have both labels."""
        examples = self._examples_at(kept)
        part = copy(self)
        part._rows, part._mixed = int(kept.sum()), np.cumsum(kept)[self._mixed] - 1
        part._labels, part._masses = self._labels[examples], self._masses[examples]
        part.point, part.barrier = self.point.take(examples, axis=1), self.barrier[examples]
        part.coordinates, part._equations = self.coordinates.copy(), equations
        return part

    def resume_from(
        self, kept: NDArray[np.bool_], point: Floats, coordinates: Floats, mu: float
    ) -> None:
        """Take over an iterate of the restricted program, and put the other points on the path."""
        self.coordinates = coordinates
        self.move_to_path(mu)
        self.point[:, self._examples_at(kept)] = point

    def _examples_at(self, kept: NDArray[np.bool_]) -> Ints:
        return np.flatnonzero(np.concatenate([kept, kept[self._mixed]]))

    def _residuals(self, fitted: Floats) -> Floats:
        """Return b - p for each example."""
        return np.asarray(self._labels - np.concatenate([fitted, fitted[self._mixed]]))

    def _sum_by_point(self, by_example: Floats) -> Floats:
        """Add up the entries of each point's examples. This overwrites the argument."""
        by_example[self._mixed] += by_example[self._rows :]
        return by_example[: self._rows]


@vectorised
def _central_dual(
    residuals: Floats, masses: Floats, barrier: Floats, mu: float
) -> tuple[Floats, Floats]:
    """Solve x z = s t = mu * barrier with t - z = r for y. Return y and dy/dr."""
    dual, derivative = np.empty(len(masses)), np.empty(len(masses))
    for i in range(len(masses)):
        margin = mu * barrier[i] / masses[i]
        share = residuals[i] / (np.sqrt(residuals[i] ** 2 + margin**2) + margin)  # y / w
        share = np.rint(share * DUAL_SCALE) / DUAL_LEVELS  # below 1 in size, so dy/dr > 0
        dual[i] = masses[i] * share
        derivative[i] = masses[i] * (1 - share**2) ** 2 / (2 * margin * (1 + share**2))
    return dual, derivative


@vectorised
def _right_side(y: Floats, weights: Floats, gradient: Floats, mixed: Ints) -> Floats:
    """Return y - weights * gradient, with the second term summed over each point's examples."""
    rows, result = len(y), np.empty(len(y))
    for i in range(rows):
        result[i] = y[i] - weights[i] * gradient[i]
    for k in range(len(mixed)):
        result[mixed[k]] -= weights[rows + k] * gradient[rows + k]
    return result


@vectorised
def _dual_change(dq: Floats, weights: Floats, gradient: Floats, mixed: Ints) -> Floats:
    """Return dy = -weights * (dq + gradient) for each example."""
    rows, result = len(dq), np.empty(len(gradient))
    for i in range(rows):
        result[i] = -weights[i] * (dq[i] + gradient[i])
    for k in range(len(mixed)):
        result[rows + k] = -weights[rows + k] * (dq[mixed[k]] + gradient[rows + k])
    return result


class BoxedProgram:
    """L1 regression with p in [0, 1], where |b - p| is linear in p.

    With c = (a point's mass under label 0) - (its mass under label 1), the program is

        minimise    c . p
        subject to  p = 1/2 + B h,   0 <= p <= 1.

    So x = p and s = 1 - p, and z - t = c + y.
    """

    def __init__(self, sample: Sample, equations: NormalEquations) -> None:
        self._costs = costs = sample.zeros - sample.ones
        self.coordinates = np.zeros(equations.rank)
        # The box constrains light points as much as heavy ones, so they get the mean weight.
        self.barrier = np.maximum(sample.zeros + sample.ones, 1 / len(sample))
        # Start from p = 1/2 and y = 0.
        half, total = np.full(len(sample), 0.5), 1.5 * self.barrier
        self.point = np.array([half, half, (total + costs) / 2, (total - costs) / 2])
        self._equations = equations

    @property
    def dual(self) -> Floats:
        """The dual vector y, with one entry for each point."""
        return np.asarray(self.point[2] - self.point[3] - self._costs)

    def factor(self, curvature: Floats) -> None:
        self._y = self.dual
        self._equations.factor(curvature)

    def solve(self, gradient: Floats) -> tuple[Floats, Floats]:
        change, dq = self._equations.solve(self._y - gradient)
        return dq, change

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        self.coordinates += x_step * change
