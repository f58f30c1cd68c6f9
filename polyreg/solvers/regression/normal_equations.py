"""The weighted least-squares problem inside a Newton step: solve B'DB dh = B'v for dh.

The fast way is a Cholesky factorisation of the Gram matrix B'DB, which is computed from moments.
When the weights D span 16 orders of magnitude, that matrix is singular to working precision. There
are two remedies. A slightly larger diagonal, a ridge, keeps h from moving in the directions that
were lost. Or a QR factorisation of sqrt(D) B recovers those directions, but it is much slower,
since it writes out every row of B.
"""

import numpy as np
from scipy.linalg import blas, lapack

from polyreg.cube.bits import Floats
from polyreg.cube.kernels.interrupts import batch_size
from polyreg.errors import SolverError
from polyreg.solvers.regression.cholesky import solve_factored
from polyreg.solvers.regression.dense import PRODUCT_COST
from polyreg.solvers.regression.parallel_cholesky import cholesky_in_place
from polyreg.solvers.regression.spaces import Matrix

# These thresholds on the least pivot say when to take more care.
REFINE_BELOW = 1e-6  # follow each solution with one round of iterative refinement
REFINE_SMALL_BELOW = 1e-2  # the same, where QR is allowed
QR_BELOW = 1e-9  # if it is allowed, factor by QR from then on
WEIGHT_FLOOR = 1e-14  # spread over all points, so that rounding error cannot move the light ones
QR_ROWS = 2048  # rows of B that are held in memory at a time


class NormalEquations:
    """A solver of B'DB dh = B'v, where B is a `matrix` with `rank` columns.

    Call `factor`, and then `solve`.

    `allow_qr` chooses QR rather than a ridge as the remedy for ill conditioning. Without it,
    `damping` may add a penalty on the squared change of the polynomial's coefficients, as a share
    of the total weight. The `metric` of a `Space` measures that change.
    """

    def __init__(
        self,
        matrix: Matrix,
        rank: int,
        allow_qr: bool,
        damping: float = 0,
        metric: Floats | None = None,
    ) -> None:
        self.matrix, self.rank, self._allow_qr = matrix, rank, allow_qr
        self._damping, self._metric = damping, metric if damping else None
        self._ridge, self._least_pivot = 1e-15, 1.0

    def factor(self, weights: Floats) -> None:
        """Factor B'DB for D = diag(weights)."""
        self._weights = weights + WEIGHT_FLOOR / len(weights)
        if self._allow_qr:
            if self._least_pivot >= QR_BELOW:
                self._least_pivot = self._factor_by_cholesky()
            if self._least_pivot < QR_BELOW:
                self._factor_by_qr()
            return
        while not (pivot := self._factor_by_cholesky()):
            self._ridge *= 10
            if self._ridge > 1:
                raise SolverError("the normal equations of the L1 fit cannot be factored")
        self._least_pivot = pivot

    def solve(self, right_side: Floats) -> tuple[Floats, Floats]:
        """Return dh and B dh for v = right_side."""
        change, values = self._solve_once(self.matrix.moments(right_side))
        if self._least_pivot < (REFINE_SMALL_BELOW if self._allow_qr else REFINE_BELOW):
            metric = self._metric
            damped = change if metric is None else blas.dsymv(1.0, metric, change, lower=1)
            residual = self.matrix.moments(right_side - self._weights * values)
            more_change, more_values = self._solve_once(residual - self._added_damping * damped)
            change, values = change + more_change, values + more_values
        return change, values

    def _solve_once(self, moments: Floats) -> tuple[Floats, Floats]:
        change = solve_factored(self._factor, moments)
        return change, self.matrix.values(change)

    def _factor_by_cholesky(self) -> float:
        """Factor the Gram matrix. Return the least pivot relative to the first, or 0 on failure."""
        self._factor = np.empty(0)  # free the previous factor's memory first
        gram = self.matrix.gram(self._weights)
        entries, damping = gram.reshape(-1, order="F"), self._damping * self._weights.sum()
        self._added_damping = damping
        entries[:: len(gram) + 1] *= 1 + self._ridge
        if self._metric is None:
            entries[:: len(gram) + 1] += damping
        else:
            blas.daxpy(self._metric.ravel(order="F"), entries, a=damping)
        self._factor = gram
        if not cholesky_in_place(gram):
            return 0.0
        return float(gram.diagonal().min() / gram[0, 0]) ** 2

    def _factor_by_qr(self) -> None:
        """Find the same factor from a QR factorisation of sqrt(D) B, a block of rows at a time."""
        roots = np.sqrt(self._weights)
        upper = np.eye(self.rank, order="F") * np.sqrt(1e-26 * self._weights.sum())
        step = min(QR_ROWS, batch_size(PRODUCT_COST * upper.size))
        for start in range(0, len(roots), step):
            rows = self.matrix.rows(start, start + step) * roots[start : start + step, None]
            upper = lapack.dtpqrt(0, min(self.rank, 32), upper, rows, overwrite_a=1)[0]
        self._factor = np.asfortranarray(upper.T)
