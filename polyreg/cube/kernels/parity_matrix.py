"""A design matrix of parities that is stored as bits, for use inside other compiled loops.

One vector instruction adds a number to those of 8 sums whose bit is set. Unlike the methods of
`moments.py` this needs no tables, so a product with a small matrix takes only microseconds. The
zero entries of a vector cost nothing.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from polyreg.cube.basis import Members
from polyreg.cube.bits import Floats, Words
from polyreg.cube.kernels.compiled import compiled, vectorised

ENTRY_COST = 0.03  # nanoseconds for one entry in a product
LANES = 8


def parity_matrices(columns: Words, members: Members, rows: int) -> tuple[Words, Words]:
    """Return the design matrix and its transpose, given each variable's bitset of the points.

    Entry (i, j) of either is -1 if bit i % 64 of its word [i // 64, j] is set, and 1 otherwise.
    """
    matrix = np.empty((columns.shape[1], len(members)), np.uint64)
    transpose = np.zeros((-(-len(members) // 64), rows), np.uint64)
    _fill(columns, members, matrix, transpose)
    return matrix, transpose


@compiled
def _fill(columns: Words, members: Members, matrix: Words, transpose: Words) -> None:
    for j in range(len(members)):
        for w in range(len(matrix)):
            word = np.uint64(0)
            for k in range(members.shape[1]):
                if members[j, k] >= 0:
                    word ^= columns[members[j, k], w]
            matrix[w, j], points = word, transpose[j // 64, 64 * w : 64 * w + 64]
            for i in range(len(points)):
                points[i] |= (word >> np.uint64(i) & np.uint64(1)) << np.uint64(j % 64)


@vectorised
def multiply(matrix: Words, vector: Floats) -> Floats:
    """Return matrix @ vector, followed by meaningless entries up to a multiple of 64."""
    out, nonzero = np.empty(64 * len(matrix)), np.empty(len(vector), np.int64)
    total, count = 0.0, 0
    for j in range(len(vector)):
        nonzero[count] = j
        total, count = total + vector[j], count + (vector[j] != 0)
    for w in range(len(matrix)):
        _sums_by_bit(matrix[w], vector, nonzero[:count], out[64 * w :])
    for i in range(len(out)):
        out[i] = total - 2 * out[i]
    return out


def _sums_by_bit_definition(context: Any, words: Any, vector: Any, places: Any, out: Any) -> Any:
    """For b < 64, set out[b] to the sum of vector[j] over the `places` j where words[j] has bit b.

    numba does not keep several sums in vector registers, so this loop is written in LLVM's terms.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        words, vector, places, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        index, floats = ir.IntType(32), ir.VectorType(ir.DoubleType(), LANES)
        sums = [cgutils.alloca_once_value(builder, floats(None)) for _ in range(64 // LANES)]
        with cgutils.for_range(builder, places.nitems) as loop:
            place = builder.load(builder.gep(places.data, [loop.index]))
            term = builder.load(builder.gep(vector.data, [place]))
            terms = builder.insert_element(floats(ir.Undefined), term, index(0))
            terms = builder.shuffle_vector(terms, terms, ir.VectorType(index, LANES)(None))
            word = builder.gep(words.data, [place])
            masks = builder.bitcast(word, ir.IntType(LANES).as_pointer())
            for k, total in enumerate(sums):
                mask = builder.load(builder.gep(masks, [index(k)]))
                is_set = builder.bitcast(mask, ir.VectorType(ir.IntType(1), LANES))
                old = builder.load(total)
                builder.store(builder.select(is_set, builder.fadd(old, terms), old), total)
        for k, total in enumerate(sums):
            address = builder.gep(out.data, [index(LANES * k)])
            builder.store(builder.load(total), builder.bitcast(address, floats.as_pointer()), 8)

    return types.void(words, vector, places, out), generate


_sums_by_bit = intrinsic(_sums_by_bit_definition)
