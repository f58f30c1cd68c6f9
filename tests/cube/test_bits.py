from collections import Counter

import numpy as np
import pytest

from polyreg.cube.bits import as_bits, pack, random_points, unpack
from polyreg.cube.sample import Sample
from polyreg.errors import InputError


@pytest.mark.parametrize("rows", [0, 5, 4097, 4104])
@pytest.mark.parametrize("n", [0, 1, 7, 8, 13, 57, 58, 64, 65, 130])
def test_packing_puts_bit_j_at_place_j(rows, n):
    points = np.random.default_rng(n).integers(2, size=(n, rows), dtype=np.uint8).T
    words = pack(points)
    assert np.array_equal(unpack(words, n), points)
    for row, packed in zip(points[-9:], words[-9:], strict=True):
        number = int.from_bytes(packed.tobytes(), "little")
        assert number == sum(int(bit) << j for j, bit in enumerate(row))


@pytest.mark.parametrize("n", [1, 4, 9, 12, 70])
def test_merging_adds_the_weights_of_equal_rows(n):
    rng = np.random.default_rng(n)
    X = random_points(40, n, rng)[rng.integers(40, size=200)]
    y, weights = rng.integers(2, size=200), rng.integers(3, size=200)
    expected = Counter()
    for row, label, weight in zip(X, y, weights, strict=True):
        expected[row.tobytes(), label] += weight / weights.sum()
    sample = Sample.of(X, y, weights)
    assert len(sample) == len({row for row, _ in +expected})
    for label, masses in enumerate((sample.zeros, sample.ones)):
        assert masses == pytest.approx([expected[row.tobytes(), label] for row in sample.points])


@pytest.mark.parametrize(
    "X", [[[0, 2]], [[0, np.nan]], [[-1, 1]], [[-2, 0]], [[256, 1]], [0, 1], [["a"]]]
)
def test_what_is_not_a_table_of_bits_is_refused(X):
    with pytest.raises(InputError):
        as_bits(X)
