"""A Cholesky factorisation on our own threads, by panels of columns.

A panel of L is the same panel of the matrix, less its products with the earlier panels, and divided
by the factor of its top square. The threads take the panels in turn. Each starts with the products
that it knows to be ready, so it seldom waits.

BLAS has threads too, but they spin while they wait. They then hold a core through the work that
follows, and on a busy machine they make a factorisation many times slower.
"""

from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_char, c_double, c_int, c_void_p
from functools import cache
from threading import Event

from numba.extending import get_cython_function_address
from scipy.linalg import lapack

from polyreg.cube.bits import Floats
from polyreg.cube.threads import share_out_blas_calls, thread_count

WIDTH = 96  # columns in a panel
COST = 0.004  # nanoseconds, times the cube of the side


def cholesky_in_place(matrix: Floats) -> bool:
    """Turn the lower triangle into L, and say whether the matrix was positive definite."""
    if matrix.dtype != float or not matrix.flags.f_contiguous or matrix.shape != matrix.T.shape:
        raise ValueError("expected a square matrix of floats in Fortran order")
    starts = range(0, len(matrix), WIDTH)
    threads = thread_count(starts, COST * len(matrix) ** 3)
    if threads == 1:
        return not lapack.dpotrf(matrix, lower=1, clean=0, overwrite_a=1)[1]
    ended, factored = {start: Event() for start in starts}, set[int]()

    def work(own: range) -> None:
        try:
            for start in own:
                ready = max(0, start - own.step + WIDTH)  # the end of this thread's last panel
                _subtract_products(matrix, start, slice(0, ready))
                for earlier in range(ready, start, WIDTH):
                    ended[earlier].wait()
                    if earlier not in factored:
                        return
                    _subtract_products(matrix, start, slice(earlier, earlier + WIDTH))
                if not _divide(matrix[start:, start : start + WIDTH]):
                    return
                factored.add(start)
                ended[start].set()
        finally:  # after a failure or an interruption, leave nobody waiting
            for start in own:
                ended[start].set()

    share_out_blas_calls(work, starts, threads)
    return len(factored) == len(starts)


def _subtract_products(matrix: Floats, start: int, columns: slice) -> None:
    panel, earlier = matrix[start:, start : start + WIDTH], matrix[start:, columns]
    _call("dgemm", "N", "T", *panel.shape, earlier.shape[1], -1.0, earlier, earlier, 1.0, panel)


def _divide(panel: Floats) -> bool:
    width = panel.shape[1]
    top, rest = panel[:width], panel[width:]
    top[:], failed = lapack.dpotrf(top, lower=1)
    if not failed and len(rest):
        _call("dtrsm", "R", "L", "T", "N", *rest.shape, 1.0, top, rest)
    return not failed


def _call(name: str, *arguments: str | int | float | Floats) -> None:
    """Call BLAS on blocks of a matrix. scipy's wrappers would copy them, and hold Python's lock."""
    pointers: list[object] = []
    for argument in arguments:
        if isinstance(argument, str):
            pointers.append(byref(c_char(argument.encode())))
        elif isinstance(argument, int):
            pointers.append(byref(c_int(argument)))
        elif isinstance(argument, float):
            pointers.append(byref(c_double(argument)))
        else:  # a block is its first entry, and the distance between its columns
            pointers += [argument.ctypes.data, byref(c_int(argument.strides[1] // 8))]
    _routine(name, len(pointers))(*pointers)


@cache
def _routine(name: str, arguments: int) -> Callable[..., None]:
    address = get_cython_function_address("scipy.linalg.cython_blas", name)
    return CFUNCTYPE(None, *[c_void_p] * arguments)(address)
