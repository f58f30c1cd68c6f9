"""The small problem of one round of column generation: a few monomials, on a merged sample."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Floats, Ints, pack
from polyreg.cube.moments import Design
from polyreg.cube.sample import Sample, distinct_rows


@dataclass(frozen=True, eq=False)
class WorkingSet:
    """Points that agree on the variables of the monomials are merged into one cell.

    The 7 variables of a tree of depth 3 leave 128 cells, however many examples there are.
    """

    basis: Basis  # in the variables of the whole sample
    cells: Sample  # in only the variables that the basis uses
    design: Design  # of the basis, on the cells
    cell_of: Ints  # for each point of the whole sample

    @classmethod
    def of(
        cls, sample: Sample, basis: Basis, parities: bool, extra: Floats, rng: np.random.Generator
    ) -> Self:
        """Merge the sample, with the mass `extra` added to both labels of each point."""
        variables = basis.variables
        # With no variable at all, a column of zeros puts every point in one cell.
        bits = sample.points[:, variables] if len(variables) else 0 * sample.points[:, :1]
        n = bits.shape[1]
        words, cell_of = distinct_rows(pack(bits), n)
        zeros, ones = (
            np.bincount(cell_of, masses + extra).astype(float)
            for masses in (sample.zeros, sample.ones)
        )
        members = np.where(basis.members < 0, -1, np.searchsorted(variables, basis.members))
        design = Design(words, Basis(n, members.astype(np.int32)), parities=parities)
        if len(kept := _simplest_columns(design, rng)) < len(basis):
            basis = basis.subset(kept)
            design = Design(words, design.basis.subset(kept), parities=parities)
        return cls(basis, Sample(n, words, zeros, ones), design, cell_of)

    def dual_by_point(self, dual: Floats, sample: Sample, extra: Floats) -> Floats:
        """Share out each cell's dual variable among its points, so that it proves the same bound.

        A point's best value is its mass under label 1 less that under label 0. What the cell lacks
        of their sum is taken from the examples of one label, in proportion to their masses. Only
        the box allows more than twice those masses, and all examples share that rest.
        """
        zeros, ones, cell_of = self.cells.zeros, self.cells.ones, self.cell_of
        shortfall = ones - zeros - dual
        from_ones = np.where(np.minimum(zeros, ones) > 0, shortfall > 0, ones > 0)
        available = np.where(from_ones, ones, zeros)
        taken = np.clip(shortfall, -2 * available, 2 * available)
        giving = np.where(from_ones[cell_of], sample.ones, sample.zeros) + extra
        share = (sample.zeros + sample.ones + 2 * extra) / (zeros + ones)[cell_of]
        given = (taken / available)[cell_of] * giving + (shortfall - taken)[cell_of] * share
        return np.asarray(sample.ones - sample.zeros - given)


def _simplest_columns(design: Design, rng: np.random.Generator) -> Ints:
    """Leave out each monomial that equals one of lower degree at every point, up to sign."""
    fingerprints = np.abs(design.moments(rng.random(len(design.words)) - 0.5))
    order = np.argsort(fingerprints)
    is_new = np.diff(fingerprints[order], prepend=-1) > 1e-11
    if is_new.all():
        return np.arange(len(order))
    degrees = design.basis.sizes[order]
    lowest = np.minimum.reduceat(degrees, np.flatnonzero(is_new))[np.cumsum(is_new) - 1]
    return np.sort(order[degrees == lowest])
