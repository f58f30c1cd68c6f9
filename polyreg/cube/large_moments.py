"""Finding the monomials with the largest moments, in a basis that may be too large to list.

The moment of a monomial, for some weights on the points, is its weighted sum over those points.
"""

from dataclasses import dataclass
from math import comb
from typing import NamedTuple

import numpy as np

from polyreg.cube.basis import Basis, Members, Monomial, count_monomials
from polyreg.cube.bits import Floats, Ints
from polyreg.cube.kernels.parity_scan import LANES, SortedBits, scan, sort_bits
from polyreg.cube.kernels.threads import Share, share_out
from polyreg.cube.moments import Design
from polyreg.cube.sample import Sample

WORD_COST = 0.05  # nanoseconds to scan one word of one parity
PIECE_COST = 5e7  # nanoseconds of scanning between two checks for Ctrl-C
TIE = 1e-6  # moments that differ by less than this share are treated as equal
MIN_KEPT = 256  # a scan keeps at least this many, so that it can see where a tie ends


@dataclass(frozen=True)
class AllMonomials:
    """The monomials of at most `degree` of the n variables. Unlike a `Basis`, it lists none."""

    n: int
    degree: int
    is_closed = True

    def __len__(self) -> int:
        return count_monomials(self.n, self.degree)


class Moments(NamedTuple):
    """Some monomials, and the absolute value of each one's moment."""

    monomials: list[Monomial]
    sizes: Floats


def largest_moments(
    sample: Sample, basis: Basis | AllMonomials, weights: Floats, floor: float, count: int
) -> Moments:
    """Find, for each degree from 1 up, about `count` monomials with the largest |moment|.

    Only moments above `floor` count, and the largest of those is always found. The monomials are
    parities if the basis is closed under subsets, and 0/1 products otherwise. Equal moments are
    taken or left together, so the result does not depend on the order of the variables, unless
    over `MIN_KEPT` tie for the largest.
    """
    kept = max(MIN_KEPT, 2 * count)
    if isinstance(basis, Basis):
        sizes = np.abs(Design(sample.words, basis, parities=basis.is_closed).moments(weights))
        large = (
            np.flatnonzero((sizes > floor) & (basis.sizes == k + 1)) for k in range(basis.degree)
        )
        layers = [
            _top(basis.members[rows, : k + 1], sizes[rows], kept) for k, rows in enumerate(large)
        ]
    else:
        bits = sort_bits(sample.points, weights, np.argsort(np.abs(weights)))
        layers = [_scan_degree(bits, k + 1, floor, kept) for k in range(basis.degree)]
    monomials: list[Monomial] = []
    taken = [np.empty(0)]
    for members, sizes in layers:
        end = _end_of_tie(sizes, count, is_all=len(sizes) < kept)
        monomials += map(tuple, members[:end].tolist())
        taken.append(sizes[:end])
    return Moments(monomials, np.concatenate(taken))


def scan_cost(sample: Sample, basis: Basis | AllMonomials) -> float:
    """Estimate the nanoseconds that `largest_moments` takes."""
    return WORD_COST * len(basis) * len(sample) / 64 + 30 * len(sample) + 1e5


def _scan_degree(bits: SortedBits, degree: int, floor: float, kept: int) -> tuple[Members, Floats]:
    """Return the `kept` parities of this degree with the largest moments above `floor`."""
    n, words = bits.columns.shape
    prefixes = comb(n - 1, degree - 1)
    cost = WORD_COST * (words + LANES) * (comb(n, degree) + LANES * prefixes)
    step = max(LANES, int(prefixes * min(1, PIECE_COST / cost)))

    def scan_pieces(starts: Share) -> tuple[Members, Floats]:
        room = 4 * kept + LANES * n
        members, sizes = np.empty((room, degree), np.int32), np.empty(room)
        held, threshold = 0, floor
        for start in starts:
            prefix, left = _colex_set(start, degree - 1), min(step, prefixes - start)
            while left:
                done, found = scan(bits, prefix, left, threshold, members[held:], sizes[held:])
                left, held = left - done, held + found
                if held > 2 * kept:  # from now on, a set must beat the least of those kept
                    members[:kept], sizes[:kept] = _top(members[:held], sizes[:held], kept)
                    held, threshold = kept, sizes[kept - 1]
        return members[:held], sizes[:held]

    found = share_out(scan_pieces, range(0, prefixes, step), cost)
    members, sizes = (np.concatenate(parts) for parts in zip(*found, strict=True))
    return _top(members, sizes, kept)


def _top(members: Members, sizes: Floats, count: int) -> tuple[Members, Floats]:
    order = np.argsort(-sizes, kind="stable")[:count]
    return members[order], sizes[order]


def _end_of_tie(sizes: Floats, count: int, is_all: bool) -> int:
    """Choose how many of the falling `sizes` to take: near `count`, and not splitting a tie."""
    if is_all and len(sizes) <= count:
        return len(sizes)
    ends = np.flatnonzero(sizes[1:] < sizes[:-1] * (1 - TIE)) + 1
    if is_all:
        ends = np.append(ends, len(sizes))
    return int(ends[min(int(np.searchsorted(ends, count)), len(ends) - 1)]) if len(ends) else count


def _colex_set(rank: int, size: int) -> Ints:
    """Return the set with this rank in colexicographic order: the sum of C(members[k], k + 1)."""
    members = np.arange(size)
    for k in reversed(range(size)):
        while comb(members[k] + 1, k + 1) <= rank:
            members[k] += 1
        rank -= comb(members[k], k + 1)
    return members
