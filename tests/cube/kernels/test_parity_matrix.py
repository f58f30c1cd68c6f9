import numpy as np
import pytest

from polyreg.cube.basis import Basis
from polyreg.cube.bits import random_points
from polyreg.cube.kernels.bitsets import column_bitsets
from polyreg.cube.kernels.parity_matrix import multiply, parity_matrices


@pytest.mark.parametrize("rows", [1, 63, 64, 65, 200])
@pytest.mark.parametrize("degree", [1, 3])
def test_the_products_are_those_of_the_written_out_matrix(rows, degree):
    rng, basis = np.random.default_rng(rows), Basis.up_to(9, degree)
    X = random_points(rows, 9, rng)
    A = np.column_stack([(1 - 2.0 * X)[:, list(S)].prod(axis=1) for S in basis.monomials])
    packed = parity_matrices(column_bitsets(X), basis.members, rows)
    for bits, matrix in zip(packed, (A, A.T), strict=True):
        vector = rng.normal(size=matrix.shape[1]) * rng.integers(2, size=matrix.shape[1])
        assert multiply(bits, vector)[: len(matrix)] == pytest.approx(matrix @ vector, abs=1e-12)
