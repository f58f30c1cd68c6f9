"""Sets of examples as bits, so that one machine word tests 64 examples."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from polyreg.cube.bits import Bits, Words, pack
from polyreg.cube.compiled import compiled


def bitset(members: Bits) -> Words:
    """The places at which a vector of bits is 1."""
    words: Words = pack(members[None])[0]
    return words


@compiled
def column_bitsets(points: Bits) -> Words:
    """Row j is the set of the points that have x_j = 1."""
    rows, n = points.shape
    columns = np.zeros((n, max(1, -(-rows // 64))), np.uint64)
    for word in range(columns.shape[1]):
        block = np.zeros(n, np.uint64)
        for row in range(64 * word, min(rows, 64 * word + 64)):
            for j in range(n):
                block[j] |= np.uint64(points[row, j]) << np.uint64(row & 63)
        columns[:, word] = block
    return columns


def _popcount(context: Any, word: Any) -> Any:
    """The number of ones in a word. For compiled functions only."""
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


popcount = intrinsic(_popcount)
