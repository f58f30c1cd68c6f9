"""Symmetric functions: labels that depend on how many of some literals are true.

Each column has a sign: 1 if it is counted, -1 if its negation is, and 0 if it is left out. Local
search chooses the signs so that the count explains as much of the labels' variance as possible.
Each value of the count then gets its majority label.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from polyreg.cube.bits import Bits, Floats, Ints
from polyreg.cube.kernels.compiled import compiled
from polyreg.learners.auto.circuit import Circuit, Stage
from polyreg.learners.auto.gates import Count

MAX_PASSES = 8


def fit_count(circuit: Circuit, weights: Floats, rng: np.random.Generator) -> Iterator[Stage]:
    """Yield the best `Count` gate found, if it has more than two literals."""
    examples = circuit.examples
    residuals = weights * (examples.labels - weights @ examples.labels / weights.sum())
    columns = np.ascontiguousarray(examples.points.T)
    starts = _starting_points(examples.points, residuals, rng)
    penalty = 4 * (residuals**2).sum() / weights.sum()  # four times the variance of noise
    signs = max(starts, key=partial(_local_search, columns, weights, residuals, penalty))
    signs *= 1 if signs.sum() >= 0 else -1
    literals = tuple((j, int(signs[j] > 0)) for j in np.flatnonzero(signs).tolist())
    counts = np.einsum("j,ji->i", signs, columns) + (signs < 0).sum()
    votes = np.bincount(counts, weights * examples.signs, len(literals) + 1)
    seen = np.flatnonzero(np.bincount(counts, weights))
    # A count that no example has takes its label from the nearest counts.
    filled = np.interp(np.arange(len(votes)), seen, np.sign(votes[seen]))
    if len(literals) > 2:
        gate = Count(literals, tuple(np.flatnonzero(filled > 0).tolist()))
        yield Stage.of_rule(circuit, circuit.add(gate), weights)


def _starting_points(points: Bits, residuals: Floats, rng: np.random.Generator) -> list[Ints]:
    """Guess the signs in three ways: all 1, from single columns, and from pairs of columns.

    A symmetric function correlates equally with each of its literals, and with each pair of them.
    """
    centred = points.astype(np.float32) - points.mean(axis=0, dtype=np.float32)
    residuals32 = residuals.astype(np.float32)
    diagonal = residuals32 @ centred**2
    leading = np.asarray(rng.standard_normal(points.shape[1]), np.float32)
    for _ in range(20):  # the power method, on the correlations with pairs of distinct columns
        leading = (residuals32 * (centred @ leading)) @ centred - diagonal * leading
        leading /= np.abs(leading).max() + 1e-30
    directions = residuals32 @ centred, leading
    strong = [np.sign(d) * (np.abs(d) >= np.abs(d).max() / 3) for d in directions]
    return [start.astype(np.int64) for start in (np.ones(points.shape[1]), *strong)]


@compiled
def _local_search(
    columns: Bits, weights: Floats, residuals: Floats, penalty: float, signs: Ints
) -> float:
    """Improve `signs` in place, one column at a time.

    Returns the variance that the count explains, less the `penalty` for each literal.
    """
    n, rows = columns.shape
    counts = np.empty(rows, np.int64)
    counts[:] = n + 3  # shifted, so that no index is negative
    sums = np.zeros((2, 2, 2 * n + 7))  # residuals and weights, by x_j and the count without it
    literals, best = 0, -np.inf
    for j in range(n):
        literals += abs(signs[j])
        for row in range(rows):
            counts[row] += signs[j] * columns[j, row]
    for _ in range(MAX_PASSES):
        before = best
        for j in range(n):
            low = high = counts[0]
            for row in range(rows):
                low, high = min(low, counts[row] - 2), max(high, counts[row] + 3)
            sums[:, :, low - 1 : high + 1] = 0
            for row in range(rows):
                bit = columns[j, row]
                counts[row] -= signs[j] * bit
                sums[0, bit, counts[row]] += residuals[row]
                sums[1, bit, counts[row]] += weights[row]
            best, others = -np.inf, literals - abs(signs[j])
            for sign in (0, 1, -1):
                explained = -penalty * (others + abs(sign))
                for count in range(low, high):
                    residual = sums[0, 0, count] + sums[0, 1, count - sign]
                    explained += residual**2 / (sums[1, 0, count] + sums[1, 1, count - sign] + 1)
                if explained > best:
                    best, signs[j], literals = explained, sign, others + abs(sign)
            for row in range(rows):
                counts[row] += signs[j] * columns[j, row]
        if best <= before + 1e-6:
            break
    return best
