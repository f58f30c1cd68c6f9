"""An additive model: a weight for each bit, so a step function of each measurement.

It is fitted by cyclic boosting, as in Lou, Caruana and Gehrke (2012): each column in turn takes a
small Newton step. They smooth the result by bagging. Here a step is the average of all the column's
stumps, weighted by a softmax of their gains. That gives a gentle slope where the data favour no
cut, and a sharp step where they do, in a single run.

Stumps would fit a number that is really a code, such as a tariff, very slowly. So once a column's
neighbouring bins prove to differ beyond chance, each of its bins also takes a step of its own.
"""

from collections.abc import Iterator

import numpy as np

from polyreg.cube.bits import Bits, Floats, Ints
from polyreg.cube.kernels.compiled import vectorised
from polyreg.learners.auto.circuit import Circuit, Schedule, Stage
from polyreg.learners.auto.groups import Groups, between, split_gain
from polyreg.learners.auto.training_set import derivatives_at

SCHEDULE = Schedule(first_steps=3, min_rate=0.1, max_rate=1.0, max_steps=400)
RIDGE = 1.0  # the L2 penalty on each side of a stump
SHARPNESS = 0.1  # of the softmax; at 1/2, a stump would be weighted by its likelihood
JAGGED_RATE = 0.05  # of a single bin's step, relative to the learning rate
MAX_STEP = 4.0
MAX_SQUARE = 16.0  # of a standardised difference, so that one sharp step is not jagged


def fit_additive(circuit: Circuit, weights: Floats, rng: np.random.Generator) -> Iterator[Stage]:
    """Yield the model after ever more rounds over the columns."""
    examples, groups = circuit.examples, circuit.examples.groups
    bias = examples.log_odds(weights)
    margins, coefficients = np.full(len(examples), bias), np.zeros(examples.n)
    literals = [(column, 1) for column in groups.columns.tolist()]
    codes = np.ascontiguousarray(groups.codes.T)
    jagged_bins = np.zeros(len(codes), np.int64)
    for rounds, rate in SCHEDULE.stages():
        for _ in range(rounds):
            derivatives = derivatives_at(margins, examples.labels, weights)
            order = rng.permutation(len(codes))
            bias += _run_round(
                groups, codes, order, rate, derivatives, margins, coefficients, jagged_bins
            )
        yield Stage(margins.copy(), bias, dict(zip(literals, coefficients, strict=True)).copy)


@vectorised
def _run_round(
    groups: Groups,
    codes: Bits,
    order: Ints,
    rate: float,
    derivatives: Floats,
    margins: Floats,
    coefficients: Floats,
    jagged_bins: Ints,
) -> float:
    """Take a step for each group, and return the change of the bias."""
    shift = 0.0
    for group in order:
        first, last = groups.first_bits[group], groups.first_bits[group + 1]
        start, end = groups.first_bins[group], groups.first_bins[group + 1]
        sums, column = np.zeros((end - start + 1, 2)), codes[group]
        for row in range(len(margins)):
            sums[column[row] + 1, 0] += derivatives[row, 0]
            sums[column[row] + 1, 1] += derivatives[row, 1]
        low, high = np.empty(last - first, np.int64), np.empty(last - first, np.int64)
        for j in range(len(low)):
            low[j], high[j] = groups.low[first + j] - start, groups.high[first + j] - start
        for code in range(1, len(sums)):
            sums[code, 0] += sums[code - 1, 0]
            sums[code, 1] += sums[code - 1, 1]
        base, steps = _average_stump(sums, low, high, rate)
        jagged_bins[group] = jagged_bins[group] or _count_jagged_bins(sums, low, high)
        for j in range(jagged_bins[group]):
            step = JAGGED_RATE * rate * _newton_step(*between(sums, low[j], low[j + 1]))
            steps[j] += step
            steps[j + 1] -= step
        moves = np.empty(end - start)
        moves[:] = base
        for j in range(len(steps)):
            coefficients[first + j] += steps[j]
            for code in range(low[j], high[j]):
                moves[code] += steps[j]
        for row in range(len(margins)):
            margins[row] += moves[column[row]]
            derivatives[row, 0] -= derivatives[row, 1] * moves[column[row]]  # to first order
        shift += base
    return shift


@vectorised
def _average_stump(sums: Floats, low: Ints, high: Ints, rate: float) -> tuple[float, Floats]:
    """Return the step for the bias and for each bit. `sums` is a cumulative histogram."""
    whole = between(sums, 0, len(sums) - 1)
    shares, if_true, if_false = np.empty(len(low)), np.empty(len(low)), np.empty(len(low))
    largest = -1e300
    for j in range(len(low)):
        part = between(sums, low[j], high[j])
        shares[j] = SHARPNESS * split_gain(part, whole, RIDGE)
        if_true[j] = _newton_step(part[0], part[1])
        if_false[j] = _newton_step(whole[0] - part[0], max(0.0, whole[1] - part[1]))
        largest = max(largest, shares[j])
    base, total, steps = 0.0, 0.0, np.empty(len(low))
    for j in range(len(low)):
        shares[j] = np.exp(shares[j] - largest)
        total += shares[j]
    for j in range(len(low)):
        share = rate * shares[j] / total
        base += share * if_false[j]
        steps[j] = share * (if_true[j] - if_false[j])
    return base, steps


@vectorised
def _count_jagged_bins(sums: Floats, low: Ints, high: Ints) -> int:
    """Return the number of bins between the cuts if neighbours differ beyond chance, or else 0."""
    bins = 0
    while bins + 1 < len(low) and high[bins + 1] == high[0] and low[bins + 1] == low[bins] + 1:
        bins += 1
    squares = 0.0
    for j in range(1, bins):
        (g, h), (g2, h2) = between(sums, low[j - 1], low[j]), between(sums, low[j], low[j + 1])
        squares += min(MAX_SQUARE, (g * h2 - g2 * h) ** 2 / (h * h2 * (h + h2) + 1e-9))
    return bins if squares > bins + 4 * np.sqrt(3 * bins) else 0  # four standard deviations


@vectorised
def _newton_step(residual: float, curvature: float) -> float:
    return min(MAX_STEP, max(-MAX_STEP, residual / (curvature + RIDGE)))
