"""Cholesky factors L L' of Gram matrices: finding the rank, solving, and knowing when not to."""

import numpy as np
from scipy.linalg import blas, lapack

from polyreg.cube.bits import Floats, Ints

RANK_TOLERANCE = 1e-11  # a pivot below this share of the largest is rounding error
LEAST_EIGENVALUE = 1e-15  # as a share of the trace, for a factorisation to be trusted


def solve_factored(factor: Floats, right_side: Floats) -> Floats:
    """Solve L L' x = right_side for a lower triangle L in Fortran order."""
    half = blas.dtrsv(factor, right_side, lower=1)
    solution: Floats = blas.dtrsv(factor, half, lower=1, trans=1, overwrite_x=1)
    return solution


def is_well_conditioned(factor: Floats, rng: np.random.Generator) -> bool:
    """Pivots can all be large in a nearly singular L L'. Inverse iteration sees through that."""
    vector = solve_factored(factor, rng.normal(size=len(factor)))
    growth = np.linalg.norm(solve_factored(factor, vector / np.linalg.norm(vector)))
    return bool(growth * LEAST_EIGENVALUE * lapack.dlantr("F", factor, uplo="L") ** 2 < 1)


def pivoted_cholesky(matrix: Floats) -> tuple[Floats, Ints]:
    """L with as many columns as the rank, and the order of rows in which the matrix is L L'."""
    tolerance = RANK_TOLERANCE * matrix.diagonal().max()
    factor, order, rank, _ = lapack.dpstrf(matrix, tol=tolerance, lower=1, overwrite_a=1)
    return np.tril(factor[:, :rank]), order.astype(np.int64) - 1
