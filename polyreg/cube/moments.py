"""The design matrix A of a basis on some points, as an operator.

A[i, j] is monomial j at point i: the parity (-1)^(sum of its bits), or the product of its bits.
Each product with A goes through histograms or through tiles, whichever is estimated to be cheaper.
"""

from functools import cached_property
from math import comb

import numpy as np

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Floats, Words
from polyreg.cube.covers import CALL_COST, cheapest_cover
from polyreg.cube.histograms import Histograms
from polyreg.cube.tiles import Tiles
from polyreg.errors import InputError

# Nanoseconds, on the scale of `Cover.cost`.
ENTRY_COST = 0.3  # to make and use one entry of a tile
MULTIPLY_COST = 0.03  # for one multiply-add in a matrix product
LOOKUP_COST = 2.0  # to copy one moment out of a table
SEARCH_COST = 0.004  # for each group and variable, to find a set's group; paid once
GRAMS_PER_FIT = 10

MAX_GRAM_SIDE = 2**16 - 1  # places in a Gram matrix have 32 bits


class Design:
    """The matrix of `basis` on the packed points `words`, in parities or in 0/1 products."""

    def __init__(self, words: Words, basis: Basis, *, parities: bool) -> None:
        if basis.n > 64 * words.shape[1]:
            raise InputError(f"the points have fewer than the basis's {basis.n:,} variables")
        self.words, self.basis, self.parities = words, basis, parities
        self._columns = np.ascontiguousarray(words.T)
        self._tiles = Tiles(self._columns, basis, parities)

    def values(self, coefficients: Floats) -> Floats:
        """A g: the polynomial with these coefficients at every point."""
        return self._linear.values(_vector(coefficients, len(self.basis)))

    def moments(self, weights: Floats) -> Floats:
        """A' v: the weighted sum of every monomial over the points."""
        moments = np.empty(len(self.basis))
        self._linear.moments(_vector(weights, len(self.words)), moments)
        return moments

    def gram(self, weights: Floats) -> Floats:
        """A' diag(weights) A for weights >= 0, in Fortran order. Only its lower triangle is set."""
        weights, side = _vector(weights, len(self.words)), len(self.basis)
        if side > MAX_GRAM_SIDE:
            raise InputError(f"a Gram matrix has at most {MAX_GRAM_SIDE:,} monomials, not {side:,}")
        if self._quadratic is None:
            return self._tiles.gram(weights)
        entries = np.empty(side * side)
        self._quadratic.moments(weights, entries)
        return entries.reshape(side, side).T

    def rows(self, start: int, stop: int) -> Floats:
        """A[start:stop], written out."""
        span = range(len(self.words))[start:stop]
        return self._tiles.tile(slice(None), slice(span.start, span.start + len(span))).T

    def kernel(self) -> Floats:
        """A A', in Fortran order. Only its lower triangle is set."""
        if not self.has_kernel_formula:
            return self._tiles.kernel()
        by_distance = _krawtchouk_sums(self.basis.n, self.basis.degree)
        kernel = np.zeros((len(self.words), len(self.words)), order="F")
        for j, point in enumerate(self.words):
            kernel[j:, j] = by_distance[np.bitwise_count(self.words[j:] ^ point).sum(axis=1)]
        return kernel

    @property
    def has_kernel_formula(self) -> bool:
        """Over all parities up to a degree, A A' depends only on Hamming distances."""
        return self.parities and self.basis.is_complete

    @cached_property
    def _linear(self) -> Histograms | Tiles:
        return self._histograms(ENTRY_COST, pairs=False) or self._tiles

    @cached_property
    def _quadratic(self) -> Histograms | None:
        return self._histograms(MULTIPLY_COST + 4 * ENTRY_COST / len(self.basis), pairs=True)

    def _histograms(self, tile_cost: float, pairs: bool) -> Histograms | None:
        """Histograms, if they beat `tile_cost` for each point and each wanted moment."""
        basis, rows = self.basis, len(self.words)
        wanted = len(basis) ** 2 / 2 if pairs else len(basis)
        rounded = 1 << rows.bit_length()  # so that samples of like size share their index tables
        order = basis.degree * (1 + pairs)
        cost, cover = cheapest_cover(len(basis.variables), order, rounded * 3 // 4)
        if cover is None:
            return None
        search = SEARCH_COST * order * cover.groups / (GRAMS_PER_FIT if pairs else 1)
        if cost + (LOOKUP_COST + search) * wanted > CALL_COST + tile_cost * rows * wanted:
            return None
        return Histograms(self._columns, basis, self.parities, cover, pairs)


def _vector(entries: Floats, length: int) -> Floats:
    """The compiled loops check no bounds, so check here."""
    vector = np.ascontiguousarray(entries, np.float64)
    if vector.shape != (length,):
        raise InputError(f"expected {length:,} numbers, not an array of shape {vector.shape}")
    return vector


def _krawtchouk_sums(n: int, degree: int) -> Floats:
    """Entry h sums all parities up to `degree` at a point with h ones."""
    return np.array(
        [
            sum(
                (-1) ** j * comb(h, j) * comb(n - h, k - j)
                for k in range(degree + 1)
                for j in range(k + 1)
            )
            for h in range(n + 1)
        ],
        np.float64,
    )
