"""Every function of at most 4 bits, with the least tree and the least DNF of each.

Function number i has the bits of i as its truth table, and indexes every array here.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from polyreg.checks import whole_number
from polyreg.cube.bits import Bits, Floats, Ints, all_points, table_indices


@dataclass(frozen=True)
class Census:
    n: int

    @cached_property
    def tables(self) -> Bits:
        return all_points(2**self.n)

    @cached_property
    def tree_depth(self) -> Ints:
        if self.n == 0:
            return np.zeros(2, np.int64)
        by_root = 1 + census(self.n - 1).tree_depth[self._cofactors].max(axis=1)
        return np.where(self._is_constant, 0, by_root.min(axis=0))

    @cached_property
    def tree_size(self) -> Ints:
        if self.n == 0:
            return np.ones(2, np.int64)
        return np.where(self._is_constant, 1, self._size_by_root.min(axis=0))

    @cached_property
    def dnf_size(self) -> Ints:
        """Breadth-first search from "false", adding one term a step."""
        sizes, size = np.where(np.arange(len(self.tables)) == 0, 0, -1), 0
        while (sizes < 0).any():
            reached = np.flatnonzero(sizes == size)[:, None] | self._terms[0]
            size += 1
            sizes[reached[sizes[reached] < 0]] = size
        return sizes

    @cached_property
    def dnf_width(self) -> Ints:
        """The least w at which the terms that imply f, of width at most w, cover f."""
        functions, (terms, widths) = np.arange(len(self.tables)), self._terms
        covered, result = np.zeros_like(functions), np.zeros_like(functions)
        for width in range(self.n):
            for term in terms[widths == width]:
                covered[functions & term == term] |= term
            result += covered != functions
        return result

    def truncation_distance(self, depth: int) -> Floats:
        """The distance from f to its least tree cut at this depth, with the likelier labels."""
        ones: Floats = self.tables.mean(axis=1)
        if depth == 0 or self.n == 0:
            return np.minimum(ones, 1 - ones)
        by_root = census(self.n - 1).truncation_distance(depth - 1)[self._cofactors].mean(axis=1)
        distances: Floats = by_root[self._size_by_root.argmin(axis=0), np.arange(len(ones))]
        return distances

    @property
    def _is_constant(self) -> np.ndarray:
        return np.isin(np.arange(len(self.tables)), [0, len(self.tables) - 1])

    @cached_property
    def _size_by_root(self) -> Ints:
        sizes: Ints = census(self.n - 1).tree_size[self._cofactors].sum(axis=1)
        return sizes

    @cached_property
    def _cofactors(self) -> Ints:
        """Entry (j, b, f) is the number of f with x_j fixed to b, as a function of n - 1 bits."""
        halves = [[self.tables[:, bit == b] for b in (0, 1)] for bit in all_points(self.n).T]
        return np.array([[table_indices(half) for half in pair] for pair in halves])

    @cached_property
    def _terms(self) -> tuple[Ints, Ints]:
        """The number and the width of each of the 3^n terms."""
        free = 2
        patterns = np.array(list(product([0, 1, free], repeat=self.n)))[:, None, :]
        tables = ((patterns == all_points(self.n)) | (patterns == free)).all(axis=2)
        return table_indices(tables.view(np.uint8)), (patterns != free).sum(axis=(1, 2))


@cache
def census(n: int) -> Census:
    return Census(whole_number("n", n, 0, 4))
