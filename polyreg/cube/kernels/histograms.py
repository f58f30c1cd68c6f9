"""Products with the design matrix A, from histograms over groups of variables.

The moment of the weights v at a set S is the sum over the points x of v(x) times S's monomial at x.
If S lies inside a group of k variables, the moment depends only on the histogram of v over the 2^k
settings of those variables, which are called cells. One fast transform of that histogram gives the
moments of all the group's subsets. `covers.py` chooses groups such that each set lies inside one.

A g is the same computation, transposed. The product of the monomials of S and T is the monomial of
S xor T for parities, and of S union T for 0/1 products. So the entries of a Gram matrix are moments
too, of sets up to twice as large.
"""

import math
from collections.abc import Callable
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Floats, Ints, Words, pack
from polyreg.cube.kernels.butterflies import (
    SUBSET_SUMS,
    SUPERSET_SUMS,
    WALSH_HADAMARD,
    Butterfly,
    empty_table,
    transform_in_place,
)
from polyreg.cube.kernels.compiled import compiled
from polyreg.cube.kernels.covers import Cover
from polyreg.cube.kernels.sorting import counting_sort
from polyreg.cube.kernels.threads import Result, Share, share_out

Indices = NDArray[np.uint32]

MAX_CACHED_CELLS = 2**26  # beyond this many, the points' cells are recomputed on each pass
MAX_CACHED_SETS = 2**21  # beyond this many, the assignment of sets is not kept for later fits
BATCH_COST = 3e5  # nanoseconds of work in one compiled call, unless one group takes longer
LOCATE_COST = 10  # nanoseconds to find the group and the cell of one set
LOCATED_ROWS = 32  # rows of the Gram matrix that one compiled call locates
BLOCK = 1024  # points whose cells are computed at a time


class Groups(NamedTuple):
    """Groups of variables, and the sets whose moments are read from each group's table."""

    variables: Ints  # group g has variables[g, : widths[g]]
    widths: Ints
    bounds: Ints  # the sets of group g are those from bounds[g] up to bounds[g + 1]
    cells: Indices  # where each set is in its group's table
    places: Indices  # where each set is in the result


class Histograms:
    """The moments of a basis's monomials or, with `pairs`, of the products of two monomials.

    `columns` holds the packed points transposed, with one row for each word.
    """

    def __init__(
        self, columns: Words, basis: Basis, parities: bool, cover: Cover, pairs: bool = False
    ) -> None:
        is_small = len(basis) ** (1 + pairs) <= MAX_CACHED_SETS
        assign_sets = _assign_sets if is_small else _assign_sets.__wrapped__
        self._groups = assign_sets(basis, parities, cover, pairs)
        self._columns, self._parities = columns, parities
        self._cost = cover.cost(columns.shape[1])
        self._tables: dict[int, Floats] = {}  # one for each thread
        self._cached_cells, self._passes = np.empty((0, 0), np.uint32), 0

    def moments(self, weights: Floats, out: Floats) -> None:
        """Write the moments to `out`. With N monomials, the pair i <= j goes to out[i N + j]."""
        butterfly = WALSH_HADAMARD if self._parities else SUPERSET_SUMS
        self._pass(lambda share: self._run(share, weights, out, butterfly, to_points=False))

    def values(self, coefficients: Floats) -> Floats:
        """Return A g."""
        butterfly = WALSH_HADAMARD if self._parities else SUBSET_SUMS

        def work(share: Share) -> Floats:
            values = np.zeros(self._columns.shape[1])
            self._run(share, values, coefficients, butterfly, to_points=True)
            return values

        return reduce(np.add, self._pass(work))

    def _pass(self, work: Callable[[Share], Result]) -> list[Result]:
        """Share the groups among threads, in batches, and return each thread's result."""
        self._passes += 1
        if self._passes == 2:
            self._cache_cells()
        return share_out(work, range(0, len(self._groups.widths), self._batch), self._cost)

    @cached_property
    def _batch(self) -> int:
        return math.ceil(len(self._groups.widths) * BATCH_COST / self._cost)

    def _run(
        self, share: Share, by_point: Floats, by_set: Floats, butterfly: Butterfly, to_points: bool
    ) -> None:
        if (thread := share.items.start) not in self._tables:
            self._tables[thread] = empty_table(1 << int(self._groups.widths.max()))
        data = *self._groups, self._columns, self._cached_cells, self._tables[thread]
        for first in share:
            _multiply(first, first + self._batch, *data, by_point, by_set, *butterfly, to_points)

    def _cache_cells(self) -> None:
        groups, rows = self._groups, self._columns.shape[1]
        cached = np.zeros(
            (min(len(groups.widths), MAX_CACHED_CELLS // max(rows, 1)), rows), np.uint32
        )
        for cells, variables, width in zip(cached, groups.variables, groups.widths, strict=False):
            _extract_bits(self._columns, variables[:width], 0, cells)
        self._cached_cells = cached


@lru_cache(maxsize=16)
def _assign_sets(basis: Basis, parities: bool, cover: Cover, pairs: bool) -> Groups:
    """Assign each set to the first group that holds it. The cover is of `basis.variables`."""
    holds = cover.incidence
    members = np.where(basis.members < 0, -1, np.searchsorted(basis.variables, basis.members))
    # Padding is variable -1, so append a variable that is in every group and has no bit.
    # Row j of `holders` is the bitset of the groups that hold variable j.
    holders = pack(np.vstack([holds.T, np.ones(len(holds), bool)]))
    # Entry (g, j) of `bits` is variable j's bit in an index into group g's table.
    bits = np.zeros((len(holds), cover.n + 1), np.uint32)
    bits[:, :-1][holds] = 1 << (np.cumsum(holds, axis=1, dtype=np.int8)[holds].astype(int) - 1)
    count = len(basis) * (len(basis) + 1) // 2 if pairs else len(basis)
    owners, locations = np.empty(count, np.uint16), np.empty((count, 2), np.uint32)
    # Without `pairs`, the sets are the products of monomial 0, the constant, with each monomial.
    firsts = np.arange(len(basis) if pairs else 1)

    def work(starts: Share) -> None:
        for start in starts:
            some = firsts[start : start + LOCATED_ROWS]
            _locate(some, members, holders, bits, parities, owners, locations)

    share_out(work, range(0, len(firsts), LOCATED_ROWS), LOCATE_COST * count)
    bounds, by_owner = np.zeros(len(holds) + 2, np.int64), np.empty(count, np.uint64)
    counting_sort(owners, locations.view(np.uint64)[:, 0], bounds, by_owner)  # a pair as one word
    cells, places = np.ascontiguousarray(by_owner.view(np.uint32).reshape(-1, 2).T)
    used = np.flatnonzero(np.diff(bounds[:-1]))  # the groups that own some set
    widths = holds[used].sum(axis=1)
    held_first = np.argsort(~holds[used], axis=1, kind="stable")[:, : widths.max()]
    variables = basis.variables.astype(np.int64)[held_first]
    return Groups(variables, widths, np.append(bounds[used], count), cells, places)


@compiled
def _locate(
    firsts: Ints,
    members: Ints,
    holders: Words,
    bits: Indices,
    parities: bool,
    owners: NDArray[np.uint16],
    locations: Indices,
) -> None:
    """Locate the product of each monomial i in `firsts` with each monomial j >= i.

    A product's group goes to `owners`. Its cell in that group's table, and its place in the result,
    go to the two columns of `locations`.
    """
    count, degree = members.shape
    for i in firsts:
        at = i * count - i * (i - 1) // 2
        for j in range(i, count):
            word, common = -1, np.uint64(0)
            while not common:
                word, common = word + 1, ~np.uint64(0)
                for k in range(degree):
                    common &= holders[members[i, k], word] & holders[members[j, k], word]
            # The owner is the first group that holds every variable: the lowest bit of `common`.
            owner = 64 * word + math.frexp(float(common & ~(common - np.uint64(1))))[1] - 1
            left = right = 0
            for k in range(degree):
                left |= bits[owner, members[i, k]]
                right |= bits[owner, members[j, k]]
            owners[at], locations[at, 1] = owner, i * count + j
            locations[at, 0] = left ^ right if parities else left | right
            at += 1


@compiled
def _extract_bits(columns: Words, variables: Ints, start: int, cells: Indices) -> None:
    """Compute the cells of the points from `start` on: bit k of a cell is bit `variables[k]`.

    There must be a variable. A run of consecutive ones within one word is moved by a single shift.
    """
    first = 0
    for k in range(len(variables)):
        following = variables[k] + 1
        if k + 1 < len(variables) and variables[k + 1] == following and following % 64:
            continue
        column = columns[variables[first] // 64, start:]
        down, up = np.uint64(variables[first] % 64), np.uint64(first)
        earlier, mask = np.uint64((1 << first) - 1), np.uint64((2 << k) - (1 << first))
        for i in range(len(cells)):
            cells[i] = cells[i] & earlier | column[i] >> down << up & mask
        first = k + 1


@compiled
def _multiply(
    first: int,
    last: int,
    variables: Ints,
    widths: Ints,
    bounds: Ints,
    set_cells: Indices,
    places: Indices,
    columns: Words,
    cached: Indices,
    buffer: Floats,
    by_point: Floats,
    by_set: Floats,
    b: float,
    c: float,
    d: float,
    to_points: bool,
) -> None:
    """Go through each of these groups' tables, from the points to the sets or the other way."""
    extracted = np.empty(BLOCK, np.uint32)
    for group in range(first, min(last, len(widths))):
        table = buffer[: 1 << widths[group]]
        for cell in range(len(table)):
            table[cell] = 0
        if to_points:
            for k in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
                table[set_cells[k]] = by_set[places[k]]
            transform_in_place(table, b, c, d)
        for start in range(0, len(by_point), BLOCK):
            part = by_point[start : start + BLOCK]
            if group < len(cached):
                cells = cached[group, start:]
            else:
                cells = extracted[: len(part)]
                _extract_bits(columns, variables[group, : widths[group]], start, cells)
            if to_points:
                for i in range(len(part)):
                    part[i] += table[cells[i]]
            else:
                for i in range(len(part)):
                    table[cells[i]] += part[i]
        if not to_points:
            transform_in_place(table, b, c, d)
            for k in range(np.uint64(bounds[group]), np.uint64(bounds[group + 1])):
                by_set[places[k]] = table[set_cells[k]]
