"""The matrix of a few parities of any length, on packed points."""

import numpy as np

from polyreg.cube.basis import Basis, Members
from polyreg.cube.bits import Floats, Words
from polyreg.cube.compiled import compiled
from polyreg.cube.tiles import Tiles


class Parities(Tiles):
    """Tiles in which a parity costs one step for each word that it touches, not each variable."""

    def __init__(self, basis: Basis, words: Words) -> None:
        super().__init__(np.ascontiguousarray(words.T), basis, parities=True)
        self._masks = _masks(basis.members, words.shape[1])

    def sums(self, weights: Floats) -> Floats:
        """The weighted sum of each parity over the points."""
        sums = np.empty(len(self._masks))
        self.moments(weights, sums)
        return sums

    def tile(self, monomials: slice, points: slice) -> Floats:
        masks = self._masks[monomials]
        tile = np.empty((len(masks), points.stop - points.start))
        _fill(self._columns, points.start, masks, tile)
        return tile


@compiled
def _masks(members: Members, width: int) -> Words:
    masks = np.zeros((len(members), width), np.uint64)
    for j in range(len(members)):
        for variable in members[j]:
            if variable >= 0:
                masks[j, variable // 64] |= np.uint64(1) << np.uint64(variable % 64)
    return masks


@compiled
def _fill(columns: Words, start: int, masks: Words, tile: Floats) -> None:
    folded = np.empty(tile.shape[1], np.uint64)
    for j in range(len(masks)):
        folded[:] = 0
        for word, mask in enumerate(masks[j]):
            if mask:
                column = columns[word, start:]
                for i in range(len(folded)):
                    folded[i] ^= column[i] & mask
        for i in range(len(folded)):
            bits = folded[i]
            for shift in range(6):
                bits ^= bits >> np.uint64(1 << shift)
            tile[j, i] = -1.0 if bits & np.uint64(1) else 1.0
