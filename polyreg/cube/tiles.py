"""Products with the matrix A of monomial values, built a tile at a time and handed to BLAS.

This is the cheaper way for short or very wide samples, and for scattered bases.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg.blas import dsyrk

from polyreg.cube.basis import Basis, Members
from polyreg.cube.bits import Floats, Words
from polyreg.cube.compiled import compiled

MAX_KEPT_ENTRIES = 2**24  # a matrix up to this size is kept once it is used again
SIDE = 512  # of a tile, where the product leaves the choice


class Tiles:
    def __init__(self, columns: Words, basis: Basis, parities: bool) -> None:
        self._columns, self._members, self._parities = columns, basis.members, parities
        self._rows, self._count = columns.shape[1], len(basis)
        self._kept: Floats | None = None
        self._passes = 0

    def moments(self, weights: Floats, out: Floats) -> None:
        if self._kept is not None:
            np.dot(self._kept, weights, out=out)
            return
        out.fill(0)
        for monomials, points, tile in self._tiles(SIDE // 4, SIDE):
            out[monomials] += tile @ weights[points]

    def values(self, coefficients: Floats) -> Floats:
        if self._kept is not None:
            return coefficients @ self._kept
        values = np.zeros(self._rows)
        for monomials, points, tile in self._tiles(SIDE // 4, SIDE):
            values[points] += coefficients[monomials] @ tile
        return values

    def gram(self, weights: Floats) -> Floats:
        """The lower triangle of A' diag(weights) A."""
        gram, roots = np.zeros((self._count, self._count), order="F"), np.sqrt(weights)
        for _, points, tile in self._tiles(self._count, SIDE):
            dsyrk(1.0, (tile * roots[points]).T, 1.0, gram, trans=1, lower=1, overwrite_c=1)
        return gram

    def kernel(self) -> Floats:
        """The lower triangle of A A'."""
        kernel = np.zeros((self._rows, self._rows), order="F")
        for _, _, tile in self._tiles(SIDE, self._rows):
            dsyrk(1.0, tile.T, 1.0, kernel, lower=1, overwrite_c=1)
        return kernel

    def _tiles(self, height: int, width: int) -> Iterator[tuple[slice, slice, Floats]]:
        """Tiles of A' that cover it, with the monomials and the points of each."""
        self._passes += 1
        if self._passes == 2 and self._rows * self._count <= MAX_KEPT_ENTRIES:
            self._kept = self.tile(slice(0, None), slice(0, self._rows))
        if self._kept is not None:
            yield slice(None), slice(None), self._kept
            return
        for left in range(0, self._rows, width):
            for top in range(0, self._count, height):
                where = slice(top, top + height), slice(left, min(left + width, self._rows))
                yield *where, self.tile(*where)

    def tile(self, monomials: slice, points: slice) -> Floats:
        members = self._members[monomials]
        tile = np.empty((len(members), points.stop - points.start))
        scratch = np.empty(tile.shape[1], np.uint64)
        _fill(self._columns, points.start, members, self._parities, scratch, tile)
        return tile


@compiled
def _fill(
    columns: Words, start: int, members: Members, parities: bool, folded: Words, tile: Floats
) -> None:
    """Fold each monomial's variables into the lowest bit, by xor or by and."""
    width = tile.shape[1]
    off, on = (1.0, -1.0) if parities else (0.0, 1.0)
    for j in range(len(members)):
        for i in range(width):
            folded[i] = not parities
        for variable in members[j]:
            if variable < 0:
                break
            column, shift = columns[variable // 64, start:], np.uint64(variable % 64)
            for i in range(width):
                bit = column[i] >> shift
                folded[i] = folded[i] ^ bit if parities else folded[i] & bit
        for i in range(width):
            tile[j, i] = on if folded[i] & np.uint64(1) else off
