"""Products with the design matrix of a basis, without writing the matrix out.

The design matrix A has a row for each point and a column for each monomial. A[i, j] is monomial j
at point i: either the parity (-1)^(the sum of its bits), or the product of its bits. The entries of
A'v are called the moments of the weights v.

There are two methods, in `kernels/histograms.py` and `kernels/strips.py`. Each kind of product uses
the one with the lower estimated cost.
"""

from functools import cached_property

import numpy as np

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Bits, Floats, Words, pack
from polyreg.cube.kernels.bitsets import bitset, column_bitsets, parity_disagreements, popcount
from polyreg.cube.kernels.compiled import compiled
from polyreg.cube.kernels.covers import cheapest_cover
from polyreg.cube.kernels.histograms import Histograms
from polyreg.cube.kernels.interrupts import batches
from polyreg.cube.kernels.strip_gram import GRAM_COST
from polyreg.cube.kernels.strips import Strips
from polyreg.errors import InputError

# Estimated costs in nanoseconds, on the scale of `Cover.cost`.
ENTRY_COST = 0.06  # to use one entry of A through a strip
LOOKUP_COST = 2.0  # to copy one moment out of a transformed histogram
SEARCH_COST = 0.004  # to find the group that holds a set, per group and variable; paid only once
COUNT_COST = 0.002  # to count one parity at one point, in a bitset
DISTANCE_COST = 0.3  # to compare one word of two points
MERGE_COST = 15  # to merge one row into a `Sample`

STRIP_OVERHEAD = 400  # handling a strip's 256 cells costs as much as this many points
GRAMS_PER_FIT = 10  # the typical number of Gram matrices that share one search
MAX_GRAM_SIDE = 2**16 - 1  # so that an index into the Gram matrix fits in 32 bits


class Design:
    """The design matrix A of `basis` on the packed points `words`, in parities or 0/1 products.

    Examples
    --------
    >>> words = pack(np.array([[0, 1], [1, 1]], np.uint8))
    >>> design = Design(words, Basis.up_to(2, degree=1), parities=False)
    >>> design.rows(0, 2).tolist()
    [[1.0, 0.0, 1.0], [1.0, 1.0, 1.0]]
    >>> design.moments(np.array([2.0, 3.0])).tolist()
    [5.0, 3.0, 5.0]
    """

    def __init__(self, words: Words, basis: Basis, *, parities: bool) -> None:
        if basis.n > 64 * words.shape[1]:
            raise InputError(f"the points have fewer than the basis's {basis.n:,} variables")
        self.words, self.basis, self.parities = words, basis, parities
        self._strips = Strips(np.ascontiguousarray(words), basis, parities)

    def values(self, coefficients: Floats) -> Floats:
        """Return A g: the value at each point of the polynomial with the coefficients g."""
        return self._vector_method.values(_checked_vector(coefficients, len(self.basis)))

    def moments(self, weights: Floats) -> Floats:
        """Return A'v: the sum of each monomial over the points, with the weights v."""
        moments = np.empty(len(self.basis))
        self._vector_method.moments(_checked_vector(weights, len(self.words)), moments)
        return moments

    def gram(self, weights: Floats) -> Floats:
        """Return the lower triangle of A' diag(weights) A, in Fortran order, for weights >= 0."""
        weights, side = _checked_vector(weights, len(self.words)), len(self.basis)
        if side > MAX_GRAM_SIDE:
            raise InputError(f"a Gram matrix has at most {MAX_GRAM_SIDE:,} monomials, not {side:,}")
        if self._gram_histograms is None:
            return self._strips.gram(weights)
        entries = np.empty(side * side)
        self._gram_histograms.moments(weights, entries)
        return entries.reshape(side, side).T

    def rows(self, start: int, stop: int) -> Floats:
        """Return the rows A[start:stop] as an array."""
        return self._strips.block(slice(None), slice(start, stop))

    def kernel(self) -> Floats:
        """Return the lower triangle of the kernel matrix A A', in Fortran order."""
        if not self.has_kernel_formula:
            return self._strips.kernel()
        by_distance = _kernel_by_distance(self.basis.n, self.basis.degree)
        # Bits beyond the basis's variables would index past the table.
        used = pack(np.ones((1, self.basis.n), np.uint8)).T
        columns = self._columns[: len(used)] & used
        kernel = np.zeros((len(self.words), len(self.words)), order="F")
        for part in batches(len(kernel), DISTANCE_COST * columns.size):
            _fill_kernel(columns, by_distance, kernel.T, part.start, part.stop)
        return kernel

    @property
    def has_kernel_formula(self) -> bool:
        """Whether an entry of A A' depends only on the Hamming distance between its two points."""
        return self.parities and self.basis.is_complete

    @cached_property
    def _columns(self) -> Words:
        return np.ascontiguousarray(self.words.T)

    @cached_property
    def _vector_method(self) -> Histograms | Strips:
        return self._histograms_if_cheaper(ENTRY_COST, pairs=False) or self._strips

    @cached_property
    def _gram_histograms(self) -> Histograms | None:
        strip_cost = GRAM_COST + 16 * ENTRY_COST / len(self.basis)
        return self._histograms_if_cheaper(strip_cost, pairs=True)

    def _histograms_if_cheaper(self, strip_cost: float, pairs: bool) -> Histograms | None:
        """Set up the histogram method, or return None if strips are estimated to be cheaper.

        Strips cost `strip_cost` for each point and each moment. With `pairs`, the moments wanted
        are those of the Gram matrix.
        """
        basis, rows = self.basis, len(self.words)
        wanted = len(basis) ** 2 / 2 if pairs else len(basis)
        rounded = 1 << rows.bit_length()  # so that samples of similar size share one cover
        order = basis.degree * (1 + pairs)
        cost, cover = cheapest_cover(len(basis.variables), order, rounded * 3 // 4)
        if cover is None:
            return None
        search = SEARCH_COST * order * cover.groups / (GRAMS_PER_FIT if pairs else 1)
        histogram_cost = cost + (LOOKUP_COST + search) * wanted
        if histogram_cost > strip_cost * (rows + STRIP_OVERHEAD) * wanted:
            return None
        return Histograms(self._columns, basis, self.parities, cover, pairs)


def fourier_estimates(points: Bits, labels: Bits, basis: Basis) -> Floats | None:
    """Estimate the Fourier coefficients: the mean of (-1)^label times each parity of the basis.

    This counts on bitsets, without merging equal rows. It returns None where merging them and using
    `Design.moments` would be faster.
    """
    if len(basis) * COUNT_COST > MERGE_COST:
        cost, _ = cheapest_cover(len(basis.variables), basis.degree, len(points))
        if len(basis) * COUNT_COST > MERGE_COST + cost / len(points):
            return None
    differing = np.zeros(len(basis), np.int64)
    for part in batches(len(points), COUNT_COST * len(basis)):
        columns = column_bitsets(points[part])
        differing += parity_disagreements(columns, bitset(labels[part]), basis.members)
    return (len(points) - 2 * differing) / len(points)


def _checked_vector(entries: Floats, length: int) -> Floats:
    """Check a vector's length, since the compiled loops check no bounds."""
    vector = np.ascontiguousarray(entries, np.float64)
    if vector.shape != (length,):
        raise InputError(f"expected {length:,} numbers, not an array of shape {vector.shape}")
    return vector


@compiled
def _fill_kernel(
    columns: Words, by_distance: Floats, kernel: Floats, start: int, stop: int
) -> None:
    """Fill rows `start` to `stop` of the upper triangle, by looking up Hamming distances."""
    for j in range(start, stop):
        distances = np.zeros(len(kernel) - j, np.uint64)
        for column in columns:
            later = column[j:]
            for i in range(len(later)):
                distances[i] += np.uint64(popcount(later[i] ^ later[0]))
        row = kernel[j, j:]
        for i in range(len(row)):
            row[i] = by_distance[distances[i]]


def _kernel_by_distance(n: int, degree: int) -> Floats:
    """Return the entry of A A' for two points at each Hamming distance from 0 to n.

    At distance h it is the sum of the Krawtchouk polynomials K_0(h), ..., K_degree(h).
    """
    slopes = n - 2 * np.arange(n + 1).astype(object)
    previous, layer, total = 0, slopes**0, slopes**0
    for k in range(degree):  # the three-term recurrence, in exact integers
        previous, layer = layer, (slopes * layer - (n - k + 1) * previous) // (k + 1)
        total = total + layer
    return np.asarray(total, np.float64)
