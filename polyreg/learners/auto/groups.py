"""Groups of bits that came from one column, and fast sums over them by histograms.

The bits age >= 30, age >= 40, age >= 50 are *cuts*: each is true only where the one before is. The
bits of a category exclude each other. Either way one small code says which bits of the group are
true, so a histogram of the codes gives a sum for every bit at once. Groups are found from the
values of the bits alone, so it does not matter who encoded the table.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from polyreg.cube.bits import Bits, Floats, Ints, Words, unpack
from polyreg.cube.kernels.compiled import vectorised

MIN_CUTS = 5  # a column with so many cuts is a measurement
MAX_CODE = 255


class Groups(NamedTuple):
    """The groups of a table. Compiled functions can take a named tuple as it is.

    Bits are listed group by group. All histograms lie in one array of *bins*, in which group g
    starts at `first_bins[g]`. Bit j is true in the bins from `low[j]` to before `high[j]`.
    """

    codes: Bits  # of shape (rows, groups)
    first_bins: Ints  # for each group, and then the number of bins
    first_bits: Ints  # for each group, and then the number of bits
    columns: Ints  # each bit's column in the training set
    group_of: Ints
    low: Ints
    high: Ints
    first_of_kind: Ints  # splits the bits into runs: the cuts of a column, its codes, or one bit


def count_cuts(columns: Words) -> Ints:
    """Split the columns' bitsets into chains of consecutive cuts, and return their lengths."""
    starts_chain = (columns[1:] & ~columns[:-1]).any(axis=1)
    return np.diff(np.flatnonzero(np.concatenate([[True], starts_chain, [True]])))


def find_groups(columns: Words, order: Ints, rows: int) -> Groups:
    """Group the columns, which are given as bitsets. `order` lists them as the caller had them."""
    found = list(_consecutive_groups(unpack(columns[order], rows).view(bool)))
    codes = np.column_stack([codes for codes, _ in found])
    sizes = [len(bits) for _, bits in found]
    first_bins = np.cumsum(np.append(0, codes.max(axis=0).astype(np.int64) + 1))
    group_of = np.repeat(np.arange(len(found)), sizes)
    low, high, starts_kind = np.concatenate([bits for _, bits in found]).T
    low, high = first_bins[group_of] + low, first_bins[group_of] + high + 1
    first_of_kind = np.flatnonzero(np.append(starts_kind, 1))
    first_bits = np.cumsum([0, *sizes])
    return Groups(codes, first_bins, first_bits, order, group_of, low, high, first_of_kind)


def _consecutive_groups(columns: Bits) -> Iterator[tuple[Bits, list[list[int]]]]:
    """Yield each group's codes and bits: their least and greatest code, and if they start a run."""
    codes, top, was_code = columns[0].astype(np.uint8), 1, False
    bits = [[1, 1, True]]
    for is_true, following in zip_longest(columns[1:], columns[2:], fillvalue=np.True_):
        seen = codes[is_true]
        low, high = int(seen.min()), int(seen.max())
        is_code = low == high > 0 and np.count_nonzero(codes == low) == len(seen)
        is_category = high == 0 and (following & ~is_true).any()  # and not a column's first cut
        if is_code:  # such as region=2, beside the cuts of region
            bits.append([low, high, not was_code])
        elif top < MAX_CODE and (low == top or is_category):  # `low == top` is a higher cut
            for bit in bits:
                bit[1] += bit[1] == low
            top += 1
            codes[is_true] = top
            bits.append([top, top, bool(is_category)])
        else:
            yield codes, bits
            codes, top, bits = is_true.astype(np.uint8), 1, [[1, 1, True]]
        was_code = is_code
    yield codes, bits


@vectorised
def sum_bins(groups: Groups, rows: Ints, derivatives: Floats, sums: Floats) -> None:
    """Set `sums[b]` to the sums of the rows' two derivatives over all bins before b."""
    sums[:] = 0
    codes, first_bins, bins = groups.codes, groups.first_bins, sums[1:]
    for row in rows:
        residual, curvature = derivatives[row, 0], derivatives[row, 1]
        for group in range(codes.shape[1]):
            index = np.uint64(first_bins[group] + codes[row, group])  # unsigned ones are faster
            bins[index, 0] += residual
            bins[index, 1] += curvature
    residual = curvature = 0.0
    for b in range(len(bins)):
        residual, curvature = residual + bins[b, 0], curvature + bins[b, 1]
        bins[b, 0], bins[b, 1] = residual, curvature


@vectorised
def between(sums: Floats, low: int, high: int) -> tuple[float, float]:
    """Return the sums of the residuals and of the curvatures in a range of bins."""
    return sums[high, 0] - sums[low, 0], max(0.0, sums[high, 1] - sums[low, 1])


@vectorised
def split_gain(part: tuple[float, float], whole: tuple[float, float], ridge: float) -> float:
    """Return twice the loss that a Newton step saves by giving a part its own value."""
    rest = (whole[0] - part[0]) ** 2 / (max(0.0, whole[1] - part[1]) + ridge)
    return part[0] ** 2 / (part[1] + ridge) + rest - whole[0] ** 2 / (whole[1] + ridge)
