"""A test of whether a table's equal rows are independent draws or copies of one example.

This matters whenever examples are held out. Independent repeats may fall on both sides of a split,
since future rows will repeat them just as often. Copies may not, or the learner would be tested on
examples that it has seen.

The test rests on the Good-Turing estimate: among independent draws, the chance that a fresh row
is new is about the share of rows that occur exactly once. Copying lowers that share, and leaves
the chance as it was. To simulate a fresh row, we take a row of the table and redraw one of its
columns from the other rows. That is a fair draw if the column is independent of the rest. A
dependent column gives too many new rows even without copies, whereas copies show in every column.
So we judge by the column that agrees best with the estimate.

The repeats are copies if there are too many new rows, beyond what chance and some dependence allow.
They are also copies if there are too few, as in a table that lists every possible point. Otherwise
only a factor that divides all the counts of a label is put down to copying. For tables of
measurements, `polyreg.suite.own_data.copies` has a simpler test.

Counts alone cannot decide every table. Uneven copies can pass as independent if the rows fill much
of a small cube, such as 30 rows of 6 bits or 600 rows of 7 or 8. Independent rows in which every
column depends strongly on the others can pass as copies. The held-out error is then that on unseen
points, which tends to be higher.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import prod
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from polyreg.cube.bits import Bits, Floats, Ints, Words, pack, unpack
from polyreg.cube.sample import as_weights, distinct_rows

DEVIATIONS = 3  # an excess within so many standard deviations is put down to chance
DEPENDENCE_ALLOWANCE = 0.04, 0.1  # the least and most excess that is put down to dependence
MAX_COLUMNS = 32  # only so many columns are redrawn
MAX_COUNT = 1e18  # larger weights are capped, to fit in 64 bits
FEW_ROWS = 8  # the counts of so few distinct rows can have a common factor by chance
FEW_POINTS = 64  # a table with so few distinct points is not tested,
ROWS_PER_POINT = 4  # if it has so many rows for each point that its columns allow
RARE = 1 / 50  # a point with under this share of its expected count is treated as absent


class Excess(NamedTuple):
    """How far the number of new rows, after redrawing a column, exceeds the Good-Turing estimate.

    Both fields are shares of the repeated rows. `share` is near 0 for independent draws, and near 1
    if all repeats are copies.
    """

    share: float
    margin: float  # how far chance alone can move `share`


@dataclass(frozen=True, eq=False)
class Repeats:
    """How often each distinct point occurs with each label, and whether the repeats are copies.

    The points have the same order as in the `Sample` of the same rows.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.integers(2, size=(300, 20), dtype=np.uint8), np.zeros(300, np.uint8)
    >>> Repeats.of(X, y, rng.integers(1, 8, 300)).are_copies
    True
    >>> Repeats.of(X[:, :4], y).are_copies
    False
    """

    n: int
    words: Words  # the distinct points, packed
    counts: Floats  # whole numbers, with shape (2, points): one row for each label
    places: Ints  # for each row of positive weight, its index in the flattened `counts`
    independent: bool | None  # the caller's answer, which replaces the test

    @classmethod
    def of(
        cls,
        points: Bits,
        labels: Bits,
        sample_weight: ArrayLike | None = None,
        independent: bool | None = None,
    ) -> Self:
        """Count the rows. If all weights are whole numbers, a weight of k means k equal rows."""
        rows = np.flatnonzero(as_weights(sample_weight, len(points)))
        times = np.ones(len(rows))
        if sample_weight is not None:
            weights = np.asarray(sample_weight, np.float64)[rows]
            times = np.minimum(weights, MAX_COUNT) if (weights % 1 == 0).all() else times
        words, groups = distinct_rows(pack(points)[rows], points.shape[1])
        places = groups + len(words) * labels[rows].astype(np.int64)
        counts = np.bincount(places, times, 2 * len(words)).reshape(2, -1)
        return cls(points.shape[1], words, np.minimum(counts, MAX_COUNT), places, independent)

    @property
    def are_copies(self) -> bool:
        """Whether chance cannot explain the repeats, so that a point's rows must stay together."""
        if self.independent is not None:
            return not self.independent
        share, margin = min(self._excesses, key=lambda excess: abs(excess.share) + excess.margin)
        # Copies raise every column's excess alike, so a spread between them shows dependence.
        spread = np.median([excess.share for excess in self._excesses]) - share
        # A negative excess means that the table lists every point, rather than drawing them.
        return not -margin <= share <= margin + np.clip(spread, *DEPENDENCE_ALLOWANCE)

    @property
    def are_mostly_copies(self) -> bool:
        """Whether over half of the repeats are copies. Dependent columns seldom suggest so many."""
        return self.are_copies and all(share + margin > 0.5 for share, margin in self._excesses)

    @cached_property
    def independent_counts(self) -> Ints:
        """How many independent examples each of the `counts` stands for.

        A factor that all counts of a label share is divided out. It comes from a class weight, or
        from a table that was written several times. The exception is a balanced design: a few
        points that were each measured equally often.
        """
        counts = self.counts.astype(np.int64)
        if self.are_copies:
            return np.minimum(counts, 1)
        for of_label in () if self.independent else counts:
            factor = np.gcd.reduce(of_label)
            is_balanced = len(self.words) <= FEW_POINTS and factor == of_label.max()
            if np.count_nonzero(of_label) > FEW_ROWS and not is_balanced:
                of_label //= factor
        return counts

    @property
    def are_all_independent(self) -> bool:
        """Whether every row is an example of its own."""
        return not self.are_copies and np.array_equal(self.independent_counts, self.counts)

    @cached_property
    def group_ids(self) -> Ints:
        """The group of each row of an unweighted table. A split must keep each group together.

        Groups are numbered from 0, in the order of their first rows.
        """
        if self.are_all_independent:
            return np.arange(len(self.places))
        keys = self.places % len(self.words)
        if not self.are_copies:  # cut each run of equal rows into its independent examples
            order = np.argsort(self.places, kind="stable")
            places = self.places[order]
            ranks = np.arange(len(places)) - np.searchsorted(places, places)  # among equal rows
            sizes = self.counts.ravel()[places] // self.independent_counts.ravel()[places]
            keys[order] = np.cumsum(ranks % sizes == 0)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        numbers: Ints = np.argsort(np.argsort(firsts))[groups]
        return numbers

    @cached_property
    def _excesses(self) -> list[Excess]:
        """The excess when the label is redrawn, and that for each of the first columns."""
        totals = self.counts.sum(axis=0)
        if self.counts.max() <= 1:
            return [Excess(0, 0)]
        columns = list(islice(_original_columns(unpack(self.words, self.n)), MAX_COLUMNS))
        possible_points = prod(int(np.count_nonzero(np.bincount(values))) for _, values in columns)
        is_crowded = totals.sum() >= ROWS_PER_POINT * possible_points
        if len(columns) == 1 or (len(totals) <= FEW_POINTS and is_crowded):
            return [Excess(0, 0)]  # a few categories may have any frequencies
        labels, points = np.nonzero(self.counts)
        found = [_excess_after_redrawing(points, labels, self.counts[labels, points])]
        for bits, values in columns:
            rest = distinct_rows(self.words & ~pack(bits[None]), self.n)[1]
            found.append(_excess_after_redrawing(rest, values, totals))
        return found


def _original_columns(points: Bits) -> Iterator[tuple[Bits, Ints]]:
    """Recover a table's columns from its bits. Yield a mask of each one's bits, and its values.

    A bit belongs to the same column as the bits before it if its ones, or its zeros, all occur
    with one value of that column. This holds in one-hot codes, in thermometer codes, and for a bit
    beside its negation.
    """
    mask, values = np.zeros(points.shape[1], np.uint8), np.zeros(len(points), np.int64)
    for j, bits in enumerate(np.ascontiguousarray(points.T)):
        sides = (bits == 1, bits == 0)
        inside = [side for side in sides if not (side & (values != values[side.argmax()])).any()]
        if inside:
            values = np.where(inside[0], values.max() + 1, values)
        else:
            yield mask, values
            mask, values = np.zeros_like(mask), bits.astype(np.int64)
        mask[j] = 1
    yield mask, values


def _excess_after_redrawing(contexts: Ints, values: Ints, counts: Floats) -> Excess:
    """Compute the expected excess of new rows when one column is redrawn in every row.

    Entry i of the arguments describes `counts[i]` equal rows. `values[i]` is their value in that
    column, and `contexts[i]` numbers their combination of values in all other columns.
    """
    sizes, frequencies = np.bincount(contexts, counts), np.bincount(values, counts)
    total = counts.sum()
    others = np.maximum(total - sizes[contexts], 1)  # a value is drawn from the other contexts
    chances = np.clip((frequencies[values] - counts) / others, 0, 1)
    repeated = (counts * (1 - chances))[counts > 1].sum()
    if repeated < 1e-9 or len(sizes) == 1:
        return Excess(0, np.inf)
    is_seen = counts > RARE * sizes[contexts] * chances
    new = sizes @ (1 - np.bincount(contexts, chances * is_seen))
    singletons = (1 - chances)[counts == 1].sum()
    deviation = np.sqrt(1 + _variance(sizes[sizes > 1], frequencies / total))  # at least a row
    return Excess((new - singletons) / repeated, DEVIATIONS * deviation / repeated)


def _variance(sizes: ArrayLike, chances: Floats) -> float:
    """Return the variance of new rows minus singletons, if contexts of these sizes draw values."""
    draws, times = np.unique(sizes, return_counts=True)
    expected, missed = np.outer(draws, chances), (1 - chances) ** draws[:, None]
    return float(times @ (missed * expected * (expected + 1 - chances)).sum(axis=1))
