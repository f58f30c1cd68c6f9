"""A look-up table with back-off, for labels that have no short formula.

The columns are put in order, and a *cell* is the set of points that share a prefix of them. A
point gets the log-odds of the smallest cell in which there are examples, smoothed towards the
enclosing cells. This suits labels that are constant on small cells, and samples that cover most of
their cube.

The order comes from backward elimination. The last column is the one whose removal leaves the
examples in each cell most in agreement, and so on.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from polyreg.cube.bits import Bits, Floats, Ints, table_indices
from polyreg.cube.terms import Literal
from polyreg.learners.auto.circuit import Circuit, Stage

MAX_POINTS_PER_ROW = 256  # in a sparser cube, too few examples share a cell
PRIOR_WEIGHT = 0.3  # each cell starts with this many examples at its parent's odds

Level = tuple[Ints, Floats]  # the prefixes of one length, and what each adds to the margin


def fit_lookup(circuit: Circuit, weights: Floats, rng: np.random.Generator) -> Iterator[Stage]:
    """Yield tables on ever longer prefixes, starting a little before the estimated best length."""
    examples = circuit.examples
    if examples.n >= (MAX_POINTS_PER_ROW * len(examples)).bit_length():
        return
    order, depth = _order_columns(examples.points, weights, examples.signs)
    keys, bias = table_indices(examples.points[:, order]), examples.log_odds(weights)
    margins, cells = np.full(len(examples), bias), np.zeros(len(examples), np.int64)
    levels: list[Level] = []
    for length in range(1, examples.n + 1):
        is_mixed = np.minimum(*_label_weights(cells, weights, examples.labels))[cells] > 0
        prefix = keys % 2**length
        prefixes, first, cells = np.unique(prefix, return_index=True, return_inverse=True)
        zeros, ones = _label_weights(cells, weights, examples.labels)
        prior = 1 / (1 + np.exp(-margins[first]))
        odds = np.log((ones + PRIOR_WEIGHT * prior) / (zeros + PRIOR_WEIGHT * (1 - prior)))
        changed = is_mixed[first] & (zeros + ones > 0)
        changes = np.where(changed, np.clip(odds, -8, 8) - margins[first], 0)
        margins = margins + changes[cells]
        levels.append((prefixes[changed], changes[changed]))
        if length >= depth - 2:
            yield Stage(margins, bias, partial(_coefficients, circuit, order, levels[:]))


def _label_weights(cells: Ints, weights: Floats, labels: Bits) -> Floats:
    """Return each cell's weight of label 0, and of label 1."""
    return np.array([np.bincount(cells, weights * (labels == label)) for label in (0, 1)])


def _order_columns(points: Bits, weights: Floats, signs: Floats) -> tuple[list[int], int]:
    """Return the columns, the most informative first, and an estimate of how many to use."""
    keys, (rows, n) = table_indices(points), points.shape
    row_of_key = np.empty(2**n, np.int32)

    def agreement(keys: Ints) -> tuple[float, float]:
        """Return the mean and total agreement of examples with the others in their cell."""
        row_of_key[keys] = np.arange(rows)  # number each cell by one of its rows, without sorting
        cells = row_of_key[keys].astype(np.intp)
        others = np.bincount(cells, weights)[cells] - weights
        votes = np.bincount(cells, weights * signs)[cells] - weights * signs
        total = float((weights * signs) @ (votes / (others + 1e-9)))
        return total / float(weights @ (others > 1e-9) + 1), total

    left, order, totals = list(range(n)), [], []
    while left:
        scores = {j: agreement(keys & ~(1 << j)) for j in left}
        dropped = max(left, key=scores.__getitem__)
        keys = keys & ~(1 << dropped)
        left.remove(dropped)
        order.append(dropped)
        totals.append(scores[dropped][1])
    return order[::-1], n - 1 - int(np.argmax(totals))


def _coefficients(circuit: Circuit, order: list[int], levels: list[Level]) -> dict[Literal, float]:
    """Rewrite the table as weights on conjunctions, one for each prefix."""
    return {
        circuit.all_of((j, prefix >> i & 1) for i, j in enumerate(order[:length])): change
        for length, (prefixes, changes) in enumerate(levels, 1)
        for prefix, change in zip(prefixes.tolist(), changes.tolist(), strict=True)
    }
