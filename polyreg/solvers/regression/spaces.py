"""The space of the values that the polynomials can take on a sample, and a basis B for it.

The values are the vectors A g, where A is the design matrix and g holds the coefficients. The
interior-point method needs independent columns, but real data has constant, equal and otherwise
dependent ones, and may have fewer points than monomials. So we write the same vectors as B h, where
B has full column rank, and call h the coordinates.

The rank comes from a pivoted Cholesky factorisation of A'A (`ColumnSpace`) or of A A' (`RowSpace`),
whichever is smaller. Both hold exact integers, and neither depends on the weights. If the rank is
far below both sizes, `MixedSpace` avoids forming either.
"""

from abc import ABC, abstractmethod
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from typing import Protocol
from zlib import crc32

import numpy as np
from scipy.linalg import blas

from polyreg.cube.basis import Basis, count_monomials
from polyreg.cube.bits import Floats
from polyreg.cube.kernels.threads import one_blas_thread
from polyreg.cube.moments import Design
from polyreg.solvers.regression.cholesky import (
    is_well_conditioned,
    pivoted_cholesky,
    solve_factored,
)
from polyreg.solvers.regression.dense import gram_of, inverse_factored, lu_pivots, solve_lower
from polyreg.solvers.regression.exact_rank import spans_columns
from polyreg.solvers.regression.parallel_cholesky import cholesky_in_place

MAX_SIDE = 16_000  # of the square matrix that is factored: the monomials or the points, if fewer
THREADED_SIDE = 4000  # from this side on, BLAS's own threads save time
CLEARLY_INDEPENDENT = 1e-4  # pivots above this share of the first need no search for the rank
ROW_BATCH = 1024  # rows that are added at a time, in the search for rows that span the rest


class Matrix(Protocol):
    """A matrix B of full column rank, with the same products as a `Design`."""

    def values(self, coefficients: Floats, /) -> Floats: ...
    def moments(self, weights: Floats, /) -> Floats: ...
    def gram(self, weights: Floats, /) -> Floats: ...
    def rows(self, start: int, stop: int, /) -> Floats: ...


class Space(ABC):
    """The vectors A g, written as B h for a matrix B with independent columns."""

    matrix: Matrix  # B
    rank: int  # the number of its columns
    _design: Design
    factor: Floats  # the Cholesky factor of the Gram matrix of the independent columns or rows

    @cached_property
    def is_reliable(self) -> bool:
        """Whether `project` can be trusted: B spans all of A, and is not nearly singular."""
        design, rng = self._design, _generator(self._design)
        if not is_well_conditioned(self.factor, rng):
            return False
        return self.rank in (len(design.basis), len(design.words)) or self._has_true_rank(rng)

    @cached_property
    def metric(self) -> Floats | None:
        """The lower triangle of M, where h'M h is the squared length of the shortest g.

        None stands for the identity matrix.
        """
        return None

    @abstractmethod
    def project(self, values: Floats) -> Floats:
        """Return the vector of the space that is nearest to `values`."""

    @abstractmethod
    def least_squares(self, values: Floats) -> Floats:
        """Return the coordinates h that bring B h nearest to `values`."""

    @abstractmethod
    def shortest_coefficients(self, coordinates: Floats) -> Floats:
        """Return the g of least Euclidean length that has A g = B h."""

    @abstractmethod
    def _has_true_rank(self, rng: np.random.Generator) -> bool:
        """Test in exact arithmetic that what was dropped as dependent really is."""


def blas_limit(rows: int, columns: int) -> AbstractContextManager[None]:
    """Return a context that holds BLAS to one thread, unless the design matrix is very large."""
    return one_blas_thread() if min(rows, columns) < THREADED_SIDE else nullcontext()


def space_of(design: Design) -> Space:
    """Build the kind of `Space` that is cheapest for this design matrix."""
    rows, columns = len(design.words), len(design.basis)
    if ROW_BATCH < columns <= min(3 * rows, MAX_SIDE) and _has_many_dependent_variables(design):
        spanning = _spanning_rows(design)
        mixed = MixedSpace(design, spanning)
        if mixed.rank == spanning.rank:  # otherwise rounding error misled the elimination
            return mixed
    return RowSpace(design) if rows < columns else ColumnSpace(design)


def _has_many_dependent_variables(design: Design) -> bool:
    """Say whether linear relations among the variables lower the rank a lot, as in one-hot data."""
    if not design.has_kernel_formula or design.basis.degree < 2:
        return False
    linear = ColumnSpace(Design(design.words, Basis.up_to(design.basis.n, 1), parities=True))
    return count_monomials(linear.rank - 1, design.basis.degree) < 0.7 * len(design.basis)


def _spanning_rows(design: Design) -> "RowSpace":
    """Find a few rows that span all the rows of A.

    Draw a random polynomial that vanishes on the rows chosen so far. If it vanishes on every row,
    they span. Otherwise add some of the rows at which it does not, and repeat.
    """
    rng, chosen, missed = _generator(design), np.arange(0), np.arange(len(design.words))
    while True:
        chosen = np.union1d(chosen, rng.permutation(missed)[: max(ROW_BATCH, len(chosen) // 2)])
        space = RowSpace(Design(design.words[chosen], design.basis, parities=True))
        coefficients = rng.normal(size=len(design.basis))
        vanishing = coefficients - space.interpolate(space.pivot_rows.values(coefficients))
        missed = np.setdiff1d(missed[np.abs(design.values(vanishing))[missed] > 1e-6], chosen)
        if not len(missed):
            return space
        chosen = chosen[space.pivots]


class ColumnSpace(Space):
    """A space whose B is a largest set of independent columns of A."""

    def __init__(self, design: Design) -> None:
        gram = design.gram(np.ones(len(design.words)))
        self._design = design
        self.matrix = design
        self.rank = len(gram)
        self.factor = gram.copy(order="F")
        failed = not cholesky_in_place(self.factor)
        self._combinations: Floats | None = None
        if failed or self.factor.diagonal().min() ** 2 < CLEARLY_INDEPENDENT * gram[0, 0]:
            self._drop_dependent_columns(design, gram)

    def _drop_dependent_columns(self, design: Design, gram: Floats) -> None:
        del self.factor
        # The constant has the largest diagonal entry and comes first, so it is the first pivot.
        factor, order = pivoted_cholesky(gram)
        rank = self.rank = factor.shape[1]
        # The factor follows the pivot order, but B keeps its columns in the order of the basis:
        # column j of B is pivot number `_pivot_places[j]`.
        self._order, self._pivot_places = order, np.argsort(order[:rank])
        basis = design.basis.subset(order[self._pivot_places])
        self.matrix = Design(design.words, basis, parities=design.parities)
        self.factor = np.asfortranarray(factor[:rank])
        # Column j of this matrix writes the j-th dropped column in terms of those that are kept.
        self._combinations = solve_lower(self.factor, factor[rank:].T, transposed=True)

    def _has_true_rank(self, rng: np.random.Generator) -> bool:
        design, kept = self._design, self.matrix
        gram = kept.gram(np.ones(len(design.words)))
        return spans_columns(gram, design.values, len(design.basis), kept.moments, rng)

    def project(self, values: Floats) -> Floats:
        return self.matrix.values(self.least_squares(values))

    def least_squares(self, values: Floats) -> Floats:
        moments = self.matrix.moments(values)
        if self._combinations is None:
            return solve_factored(self.factor, moments)
        moments[self._pivot_places] = moments.copy()
        return solve_factored(self.factor, moments)[self._pivot_places]

    @cached_property
    def metric(self) -> Floats | None:
        """M = (I + E E')^-1, where the dropped columns are B E. The shortest g is [I E]' M h."""
        if self._combinations is None:
            return None
        factor = gram_of(self._combinations[self._pivot_places].T)
        factor[np.diag_indices(self.rank)] += 1
        cholesky_in_place(factor)
        return inverse_factored(factor)

    def shortest_coefficients(self, coordinates: Floats) -> Floats:
        if self._combinations is None:
            return coordinates
        combinations, pivoted = self._combinations, np.empty(self.rank)
        pivoted[self._pivot_places] = coordinates
        kept = blas.dsymv(1.0, self.metric, coordinates, lower=1)
        dropped = kept @ combinations[self._pivot_places]
        coefficients = np.empty(len(self._order))
        coefficients[self._order] = np.concatenate([pivoted - combinations @ dropped, dropped])
        return coefficients


class RowSpace(Space):
    """A space whose B is the pivoted Cholesky factor of A A', for fewer points than monomials.

    `pivots` lists a largest set of independent rows, and `pivot_rows` is A restricted to them.
    """

    def __init__(self, design: Design) -> None:
        factor, order = pivoted_cholesky(design.kernel())
        self.rank = factor.shape[1]
        self._design, self.pivots = design, order[: self.rank]
        self.pivot_rows = Design(design.words[self.pivots], design.basis, parities=design.parities)
        self.factor = np.asfortranarray(factor[: self.rank])
        self._columns = factor[np.argsort(order)]
        self.matrix = DenseMatrix(self._columns)

    def _has_true_rank(self, rng: np.random.Generator) -> bool:
        """Row rank equals column rank, so test that the pivot rows span all the rows."""
        design, kept = self._design, self.pivot_rows
        return spans_columns(kept.kernel(), design.moments, len(design.words), kept.values, rng)

    def project(self, values: Floats) -> Floats:
        """Project as usual, but compute B'v from A, since the stored B has rounding errors."""
        products = self.pivot_rows.values(self._design.moments(values))
        moments = blas.dtrsv(self.factor, products, lower=1)
        return self.matrix.values(solve_factored(self._gram_factor, moments))

    def least_squares(self, values: Floats) -> Floats:
        if self.rank == len(values):
            return np.asarray(blas.dtrsv(self.factor, values[self.pivots], lower=1))
        return solve_factored(self._gram_factor, self.matrix.moments(values))

    @cached_property
    def _gram_factor(self) -> Floats:
        gram = self.matrix.gram(np.ones(len(self._columns)))
        cholesky_in_place(gram)
        return gram

    def shortest_coefficients(self, coordinates: Floats) -> Floats:
        return self.interpolate(self.factor @ coordinates)

    def interpolate(self, wanted: Floats) -> Floats:
        """Return the shortest g with these values at the pivot rows, a combination of them."""
        coefficients = np.zeros(len(self._design.basis))
        for _ in range(2):  # the second round removes rounding error
            missing = wanted - self.pivot_rows.values(coefficients)
            coefficients += self.pivot_rows.moments(solve_factored(self.factor, missing))
        return coefficients


class MixedSpace(ColumnSpace):
    """A `ColumnSpace` whose columns are found by Gaussian elimination on a few spanning rows.

    Its B is part of A. So its products are faster than those of a `RowSpace`, and its entries have
    no rounding errors that could break a tie.
    """

    def __init__(self, design: Design, rows: RowSpace) -> None:
        independent = lu_pivots(rows.pivot_rows.rows(0, rows.rank).T)  # the constant comes first
        basis = design.basis.subset(np.sort(independent))
        super().__init__(Design(design.words, basis, parities=design.parities))
        self._design, self._rows = design, rows
        self._square = Design(rows.pivot_rows.words, basis, parities=design.parities)

    @cached_property
    def metric(self) -> Floats:
        square = self._square.rows(0, self.rank)
        return gram_of(solve_lower(self._rows.factor, square))

    def shortest_coefficients(self, coordinates: Floats) -> Floats:
        return self._rows.interpolate(self._square.values(coordinates))


class DenseMatrix:
    """A `Matrix` that is stored as an array."""

    def __init__(self, entries: Floats) -> None:
        self._entries = entries

    def values(self, coefficients: Floats) -> Floats:
        return self._entries @ coefficients

    def moments(self, weights: Floats) -> Floats:
        return weights @ self._entries

    def gram(self, weights: Floats) -> Floats:
        return gram_of(self._entries * np.sqrt(weights)[:, None])

    def rows(self, start: int, stop: int) -> Floats:
        return self._entries[start:stop]


def _generator(design: Design) -> np.random.Generator:
    """Return a random generator that is seeded by the points, so that a fit can be repeated."""
    return np.random.default_rng(crc32(design.words.tobytes()))
