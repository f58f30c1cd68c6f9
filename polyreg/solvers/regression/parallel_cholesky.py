"""A blocked, left-looking Cholesky factorisation that runs on our own threads.

The matrix is cut into panels of columns. To factor a panel, subtract its products with all earlier
panels of L, factor its top square, and solve for the rows below. The threads take the panels in
turn. Each starts with the products of the panels that are already finished, so it seldom waits.
Ctrl-C takes effect between panels.

LAPACK's dpotrf would use BLAS's threads, which busy-wait between calls. They then occupy a core
during the work that follows, and on a busy machine they make a fit several times slower.

On two idle cores, this saves 31% of a fit's time against dpotrf at n = 2,100, degree 1 and 5,000
rows, and 0 to 13% on four samples at degrees 2 and 3 (seven alternating fits each). When other
programs keep both cores busy, dpotrf makes a fit 1.8 to 9 times slower.

Single precision with refinement would be under a fifth faster at 1,400 columns, and slower at 500.
"""

from threading import Event

from scipy.linalg import lapack

from polyreg.cube.bits import Floats
from polyreg.cube.kernels.interrupts import is_brief
from polyreg.cube.kernels.threads import Share, share_out_blas_calls, thread_count
from polyreg.solvers.regression.dense import PRODUCT_COST, call_blas

WIDTH = 96  # columns in a panel


def cholesky_in_place(matrix: Floats) -> bool:
    """Overwrite the lower triangle with L, and say whether the matrix was positive definite."""
    if matrix.dtype != float or not matrix.flags.f_contiguous or matrix.shape != matrix.T.shape:
        raise ValueError("expected a square matrix of floats in Fortran order")
    starts, cost = range(0, len(matrix), WIDTH), PRODUCT_COST * len(matrix) ** 3 / 6
    threads = thread_count(starts, cost)
    if threads == 1 and is_brief(cost):
        return not lapack.dpotrf(matrix, lower=1, clean=0, overwrite_a=1)[1]
    ended, factored = {start: Event() for start in starts}, set[int]()

    def work(own: Share) -> None:
        try:
            for start in own:
                ready = max(0, start - (threads - 1) * WIDTH)  # the end of this thread's last panel
                _subtract_products(matrix, start, slice(0, ready))
                for earlier in range(ready, start, WIDTH):
                    while not (ended[earlier].wait(0.1) or own.stopped.is_set()):
                        pass
                    if earlier not in factored:
                        return
                    _subtract_products(matrix, start, slice(earlier, earlier + WIDTH))
                if not _factor_panel(matrix[start:, start : start + WIDTH]):
                    return
                factored.add(start)
                ended[start].set()
        finally:  # after a failure, leave nobody waiting
            for start in own.items:
                ended[start].set()

    share_out_blas_calls(work, starts, threads)
    return len(factored) == len(starts)


def _subtract_products(matrix: Floats, start: int, columns: slice) -> None:
    """Subtract from the panel at `start` its products with these finished columns of L."""
    panel, earlier = matrix[start:, start : start + WIDTH], matrix[start:, columns]
    call_blas("dgemm", "N", "T", *panel.shape, earlier.shape[1], -1.0, earlier, earlier, 1.0, panel)


def _factor_panel(panel: Floats) -> bool:
    """Factor the panel's top square and solve for the rest. Return False at a bad pivot."""
    width = panel.shape[1]
    top, rest = panel[:width], panel[width:]
    top[:], failed = lapack.dpotrf(top, lower=1)
    if not failed and len(rest):
        call_blas("dtrsm", "R", "L", "T", "N", *rest.shape, 1.0, top, rest)
    return not failed
