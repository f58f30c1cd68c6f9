"""Boosted trees: Friedman's stochastic gradient boosting of the logistic loss, with Newton steps.

Each step grows one small tree on a random subset of the rows, always splitting the leaf that gains
most. A node may use a random subset of the columns. Of a measurement it sees one random cut, as in
the extremely randomised trees of Geurts, Ernst and Wehenkel (2006), so the sum of many trees is
smooth. Another cut is taken only if it is far better. A leaf is a conjunction of literals, so the
sum of the trees is a vote.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from polyreg.cube.bits import Floats, Ints, Words
from polyreg.cube.kernels.bitsets import popcount
from polyreg.cube.kernels.compiled import vectorised
from polyreg.cube.terms import Literal
from polyreg.learners.auto.circuit import Circuit, Schedule, Stage
from polyreg.learners.auto.groups import Groups, between, split_gain, sum_bins
from polyreg.learners.auto.training_set import TrainingSet, derivatives_at

COLUMN_SHARE = 0.4  # the share of the columns that a node may split on
SEARCH_COST = 12.0  # a cut other than the random one must gain this much more
MIN_GAIN = 1e-3

# Split i divides node `splits[i, 0]` on column `splits[i, 1]` into the nodes 2i + 1 (for the bit 0)
# and 2i + 2. An inner node has the value of the leaf that it reaches if all further bits are 0.
Tree = tuple[Ints, Floats]  # the splits, and each node's value


class _Settings(NamedTuple):
    schedule: Schedule
    leaves: int
    ridge: float  # the L2 penalty on the value of a leaf
    row_share: float  # the share of the rows that a tree sees
    min_columns: int  # a node may split on at least so many, on average

    @classmethod
    def of(cls, examples: TrainingSet) -> Self:
        """Choose sharp trees for bits, and larger, more random ones for measurements."""
        size = examples.counts.sum(dtype=float)
        if not examples.measurements:
            leaves = int(np.clip(np.sqrt(size) / 3, 6, 32))
            return cls(
                Schedule(first_steps=12, min_rate=0.06, max_rate=0.06, max_steps=900),
                leaves,
                ridge=1.0,
                row_share=0.7,
                min_columns=8,
            )
        # A small table can afford more and smaller steps, which leave less to the seed.
        fineness = float(np.clip(2000 / len(examples), 1, 3))
        schedule = Schedule(int(20 * fineness), 0.04 / fineness, max_rate=0.15, max_steps=500)
        leaves = int(np.clip(np.sqrt(size), 6, 64))
        return cls(schedule, leaves, ridge=3.0, row_share=0.4, min_columns=3)


def fit_boosting(circuit: Circuit, weights: Floats, rng: np.random.Generator) -> Iterator[Stage]:
    """Yield the sum of ever more trees."""
    examples, groups = circuit.examples, circuit.examples.groups
    schedule, leaves, ridge, row_share, min_columns = _Settings.of(examples)
    bias = examples.log_odds(weights)
    margins = np.full(len(examples), bias)
    runs = len(groups.first_of_kind) - 1
    column_share = np.clip(min_columns / runs, COLUMN_SHARE, 1)
    sums = np.empty((2 * leaves - 1, groups.first_bins[-1] + 1, 2))
    trees: list[Tree] = []
    for number, rate in schedule.stages():
        for _ in range(number):
            derivatives = derivatives_at(margins, examples.labels, weights)
            rows = np.flatnonzero((weights > 0) & (rng.random(len(weights)) < row_share))
            draws = rng.random((len(sums), runs)) / column_share
            splits, values = _grow_tree(groups, rows, derivatives, draws, sums, ridge)
            values *= rate
            _add_tree(examples.columns, splits, values, margins)
            trees.append((splits, values))
            bias += values[0]
        yield Stage(margins.copy(), bias, partial(_coefficients, circuit, trees[:]))


def _coefficients(circuit: Circuit, trees: list[Tree]) -> dict[Literal, float]:
    """Rewrite the sum of the trees, minus their roots' values, as weights on conjunctions."""
    weights: dict[Literal, float] = defaultdict(float)
    for splits, values in trees:
        paths: list[tuple[Literal, ...]] = [()]
        for i, (node, column) in enumerate(splits.tolist()):
            paths += [(*paths[node], (column, 0)), (*paths[node], (column, 1))]
            weights[circuit.all_of(paths[-1])] += values[2 * i + 2] - values[2 * i + 1]
    return weights


@vectorised
def _grow_tree(
    groups: Groups, rows: Ints, derivatives: Floats, draws: Floats, sums: Floats, ridge: float
) -> Tree:
    """Grow a tree. Node k has the random numbers `draws[k]` and the histograms `sums[k]`."""
    nodes = len(sums)
    # Node k holds rows[spans[k, 0] : spans[k, 1]], and its best split is on the bit choices[k].
    spans, splits = np.zeros((nodes, 2), np.int64), np.zeros((nodes // 2, 2), np.int64)
    gains, choices, values = np.zeros(nodes), np.zeros(nodes, np.int64), np.zeros(nodes)
    spans[0, 1] = len(rows)
    sum_bins(groups, rows, derivatives, sums[0])
    gains[0], choices[0] = _best_split(groups, sums[0], draws[0], ridge)
    count = 0
    while count < len(splits):
        node, left, right = 0, 2 * count + 1, 2 * count + 2
        for other in range(left):
            node = other if gains[other] > gains[node] else node
        if gains[node] <= MIN_GAIN:
            break
        start, stop = spans[node, 0], spans[node, 1]
        middle = start + _partition(groups, rows[start:stop], choices[node])
        spans[left, 0], spans[left, 1] = start, middle
        spans[right, 0], spans[right, 1] = middle, stop
        # Sum over the smaller child only, and get the larger one by subtraction.
        small, large = (left, right) if middle - start < stop - middle else (right, left)
        sum_bins(groups, rows[spans[small, 0] : spans[small, 1]], derivatives, sums[small])
        np.subtract(sums[node].ravel(), sums[small].ravel(), sums[large].ravel())
        for child in (left, right):
            gains[child], choices[child] = _best_split(groups, sums[child], draws[child], ridge)
            residual, curvature = between(sums[child], 0, groups.first_bins[1])
            values[child] = min(4.0, max(-4.0, residual / (curvature + ridge)))
        splits[count, 0], splits[count, 1], gains[node] = node, groups.columns[choices[node]], 0
        count += 1
    for i in range(count - 1, -1, -1):
        values[splits[i, 0]] = values[2 * i + 1]
    return splits[:count], values


@vectorised
def _partition(groups: Groups, rows: Ints, bit: int) -> int:
    """Move the rows where the bit is 0 to the front, and return their number."""
    group, middle = groups.group_of[bit], 0
    codes, first_bin = groups.codes[:, group], groups.first_bins[group]
    low, high = groups.low[bit] - first_bin, groups.high[bit] - first_bin
    for index in range(len(rows)):
        row = rows[index]
        rows[index], rows[middle] = rows[middle], row
        middle += (codes[row] < low) | (codes[row] >= high)
    return middle


@vectorised
def _best_split(groups: Groups, sums: Floats, draws: Floats, ridge: float) -> tuple[float, int]:
    """Return the best gain and its bit. A run of bits takes part if its draw is below 1."""
    whole, first = between(sums, 0, groups.first_bins[1]), groups.first_of_kind
    best, choice = 0.0, 0
    for run in range(len(draws)):
        if draws[run] < 1:
            start, end = first[run], first[run + 1]
            while start < end and not _divides(groups, sums, start, whole[1]):
                start += 1
            while start < end and not _divides(groups, sums, end - 1, whole[1]):
                end -= 1
            drawn = start + int(draws[run] * (end - start))
            for j in range(start, end):
                gain = split_gain(between(sums, groups.low[j], groups.high[j]), whole, ridge)
                gain -= SEARCH_COST * (j != drawn)
                if gain > best:
                    best, choice = gain, j
    return best, choice


@vectorised
def _divides(groups: Groups, sums: Floats, bit: int, curvature: float) -> bool:
    """Tell whether some of a node's rows lie on each side of the bit."""
    return 1e-9 < between(sums, groups.low[bit], groups.high[bit])[1] < curvature - 1e-9


@vectorised
def _add_tree(columns: Words, splits: Ints, values: Floats, margins: Floats) -> None:
    """Add the tree's prediction to the margin of every row, 64 rows at a time."""
    sets = np.empty(2 * len(splits) + 1, np.uint64)
    is_inner = np.zeros(len(sets), np.bool_)
    for i in range(len(splits)):
        is_inner[splits[i, 0]] = True
    for word in range(columns.shape[1]):
        sets[0] = ~np.uint64(0) >> np.uint64(max(0, 64 * word + 64 - len(margins)))
        for i in range(len(splits)):
            members, column = sets[splits[i, 0]], columns[splits[i, 1], word]
            sets[2 * i + 1], sets[2 * i + 2] = members & ~column, members & column
        for node in range(len(sets)):
            members = np.uint64(0) if is_inner[node] else sets[node]
            while members:
                rest = members & (members - np.uint64(1))
                margins[64 * word + popcount((members ^ rest) - np.uint64(1))] += values[node]
                members = rest
