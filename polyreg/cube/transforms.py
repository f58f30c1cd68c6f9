"""Fast transforms of tables indexed by the subsets of n variables, in O(n 2^n) steps.

Each applies one 2 x 2 matrix, its butterfly, along every variable (Yates's algorithm). They work in
float64, so they are exact on integers while every partial sum stays below 2^53.
"""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import ArrayLike, NDArray

from polyreg.cube.bits import Bits, Floats, as_array
from polyreg.cube.compiled import compiled
from polyreg.errors import InputError

Table = NDArray[np.float64 | np.int16]
Butterfly = tuple[float, float, float]  # (b, c, d) maps the pair (x, y) to (x + b y, c x + d y)

WALSH_HADAMARD: Butterfly = (1.0, 1.0, -1.0)
SUBSET_SUMS: Butterfly = (0.0, 1.0, 1.0)
SUPERSET_SUMS: Butterfly = (1.0, 0.0, 1.0)
LANES = 8  # floats in a vector; LLVM splits it where the processor's are shorter


def walsh_hadamard(table: ArrayLike) -> Floats:
    """Entry S is the sum over x of table[x] (-1)^|S & x|. Doing it twice multiplies by 2^n."""
    return _transformed(table, WALSH_HADAMARD)


def subset_sums(table: ArrayLike) -> Floats:
    """Entry S is the sum over the subsets of S: from coefficients of products to values."""
    return _transformed(table, SUBSET_SUMS)


def superset_sums(table: ArrayLike) -> Floats:
    """Entry S is the sum over the supersets of S: from masses to moments of products."""
    return _transformed(table, SUPERSET_SUMS)


def inverse_subset_sums(table: ArrayLike) -> Floats:
    """Möbius inversion: from values to coefficients of products."""
    return _transformed(table, (0.0, -1.0, 1.0))


def inverse_superset_sums(table: ArrayLike) -> Floats:
    """Möbius inversion: from moments of products to masses."""
    return _transformed(table, (-1.0, 0.0, 1.0))


def empty_table(size: int) -> Floats:
    """Room for `size` floats that starts on a cache line, where vector loads are fastest."""
    room = np.empty(size + LANES)
    start = -room.__array_interface__["data"][0] // 8 % LANES
    return room[start : start + size]


def _transformed(table: ArrayLike, butterfly: Butterfly) -> Floats:
    entries = as_array(table, "the table", ndim=1)
    if len(entries).bit_count() != 1:
        raise InputError(f"the table must have 2^n entries, not {len(entries):,}")
    result = empty_table(len(entries))
    result[:] = entries
    transform_in_place(result, *butterfly)
    return result


def _vector_step(levels: int, within_vectors: bool = False) -> Any:
    """Make a step that takes 2^levels vectors, `stride` apart, through `levels` variables.

    The vectors stay in registers throughout. With `within_vectors` the step also covers the three
    variables that number a vector's lanes. LLVM finds neither form in a plain loop.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, start, stride, *butterfly = arguments
        data = context.make_array(signature.args[0])(context, builder, table).data
        entry = signature.args[0].dtype
        width = 64 * LANES // entry.bitwidth
        vector = ir.VectorType(context.get_value_type(entry), width)

        add, multiply = (
            (partial(operation, flags=["contract"]) for operation in (builder.fadd, builder.fmul))
            if isinstance(entry, types.Float)
            else (builder.add, builder.mul)
        )

        def lanes(scalars: list[Any]) -> Any:
            result = vector(None)
            for lane, scalar in enumerate(scalars):
                result = builder.insert_element(result, scalar, ir.IntType(32)(lane))
            return result

        def add_product(x: Any, factor: Any, y: Any) -> Any:
            return add(x, multiply(factor, y))

        offsets = [
            builder.add(start, builder.mul(stride, stride.type(j))) for j in range(2**levels)
        ]
        places = [builder.bitcast(builder.gep(data, [at]), vector.as_pointer()) for at in offsets]
        rows = [builder.load(place, align=8, typ=vector) for place in places]
        b, c, d = butterfly
        for bit in (1, 2, 4) if within_vectors else ():
            own = lanes([d if lane & bit else d.type(1) for lane in range(LANES)])
            other = lanes([c if lane & bit else b for lane in range(LANES)])
            swap = ir.VectorType(ir.IntType(32), LANES)([lane ^ bit for lane in range(LANES)])
            rows = [
                add_product(multiply(own, row), other, builder.shuffle_vector(row, row, swap))
                for row in rows
            ]
        b, c, d = (lanes([scalar] * width) for scalar in butterfly)
        for bit in (2**level for level in range(levels)):
            for j in (j for j in range(len(rows)) if not j & bit):
                x, y = rows[j], rows[j + bit]
                rows[j], rows[j + bit] = add_product(x, b, y), add_product(multiply(c, x), d, y)
        for row, place in zip(rows, places, strict=True):
            builder.store(row, place, align=8)

    def step(_: Any, table: Any, start: Any, stride: Any, b: Any, c: Any, d: Any) -> Any:
        return types.void(table, types.intp, types.intp, *[table.dtype] * 3), generate

    return intrinsic(step)


_first_six_variables = _vector_step(3, within_vectors=True)
_three_variables, _two_variables, _one_variable = map(_vector_step, (3, 2, 1))


@compiled
def transform_in_place(table: Floats, b: float, c: float, d: float) -> None:
    """Apply the butterfly (b, c, d) along every variable of a contiguous table of 2^n floats."""
    size = len(table)
    if size < 64:
        bit = 1
        while bit < size:
            for i in range(size):
                if not i & bit:
                    x, y = table[i], table[i + bit]
                    table[i], table[i + bit] = x + b * y, c * x + d * y
            bit *= 2
        return
    for end in range(64, size + 1, 64):
        _first_six_variables(table, end - 64, LANES, b, c, d)
        if end % 512 == 0 or end == size:
            _join_parts(table, end, 64, b, c, d)


@compiled
def _join_parts(table: Table, end: int, part: int, b: float, c: float, d: float) -> None:
    """Go through the later variables of all that is finished up to `end`, while it is in cache."""
    size, width = len(table), 8 * LANES // table.itemsize
    while end & (8 * part - 1) == 0:
        for start in range(end - 8 * part, end - 7 * part, width):
            _three_variables(table, start, part, b, c, d)
        part *= 8
    if end == size:
        for start in range(0, part, width):
            if size == 4 * part:
                _two_variables(table, start, part, b, c, d)
            elif size == 2 * part:
                _one_variable(table, start, part, b, c, d)


def spectra(tables: Bits) -> Floats:
    """The Fourier coefficients of (-1)^bit, for each row of 2^n bits."""
    results = empty_table(tables.size).reshape(tables.shape)
    _spectra(tables, empty_table(tables.shape[1] // 4 + 1).view(np.int16), results)
    return results


@compiled
def _spectra(tables: Bits, room: NDArray[np.int16], results: Floats) -> None:
    """The last 14 variables go first, in 16-bit integers, which hold the sum of 2^14 signs."""
    size = tables.shape[1]
    part, sums = min(size, max(64, size >> 14)), room[:size]  # a part spans the other variables
    for row in range(len(tables)):
        block = min(size, max(8 * part, 1024))  # it stays in the fastest cache between two loops
        for start in range(0, size, block):
            bits, signs = tables[row, start:], sums[start:]
            for i in range(block):
                signs[i] = 1 - 2 * np.int16(bits[i])
            for end in range(start + min(size, 8 * part), start + block + 1, 8 * part):
                _join_parts(sums, end, part, 1, 1, -1)
        block = min(size, max(part, 1024))
        for start in range(0, size, block):
            signs, result = sums[start:], results[row, start:]
            for i in range(block):
                result[i] = signs[i] * (1 / size)
            for first in range(0, block, part):
                if part == 64:
                    _first_six_variables(result, first, LANES, *WALSH_HADAMARD)
                else:
                    transform_in_place(result[first : first + part], *WALSH_HADAMARD)
