import numpy as np
import pytest

from polyreg import spectrum
from polyreg.cube.bits import all_points, table_indices


@pytest.fixture
def disguise():
    """Gives x -> table[Ax] for a random A of full rank, and its exact spectrum.

    The coefficients are the table's, but on long, unrelated sets that only hashing can find.
    """

    def run(table, n, rng):
        k = len(table).bit_length() - 1
        matrix = rng.permutation(np.hstack([np.eye(k), rng.integers(2, size=(k, n - k))]), axis=1)
        sets = (tuple(np.flatnonzero(row).tolist()) for row in all_points(k) @ matrix % 2)
        matrix = matrix.T.astype(np.float32)

        def f(X):
            return table[table_indices((X @ matrix).astype(np.int64).astype(np.uint8) & 1)]

        return f, dict(zip(sets, spectrum(table), strict=True))

    return run
