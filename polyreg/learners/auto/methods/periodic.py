"""Periodic functions: labels that tell whether a quadratic q(x), modulo 1, is at least 1/2.

Parities, counts modulo 3, and the binary digits of sums and products all have this form.

The search maximises the correlation of the labels with exp(2 pi i q(x)) by coordinate ascent. Two
columns divide the rows into four cells. Changing the coefficients of 1, x_a, x_b and x_a x_b
rotates the four cells' complex sums independently, so the best step makes them all real and
positive. The search restarts from random linear functions. It is limited to few columns, since with
many, chance correlations hide the true one.

In the code, `form` is the matrix Q with x'Qx = 2 pi q(x), where x ends in a constant 1.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from polyreg.cube.bits import Floats, Ints
from polyreg.cube.kernels.compiled import vectorised
from polyreg.learners.auto.circuit import Circuit, Stage
from polyreg.learners.auto.gates import Wave
from polyreg.learners.auto.votes import round_weights

MAX_COLUMNS = 24
MAX_ROWS = 12_000
MIN_ROWS_PER_PAIR = 30  # rows needed for each pair of columns
MAX_STEPS = 10**6  # of coordinate ascent, over all restarts
SWEEPS = 40  # over all pairs of columns, in one restart
DECIMALS = 5  # of the gate's coefficients
GOOD_CORRELATION = 0.6  # ends the search. The exact phase of a square wave reaches 2 / pi

Floats32 = NDArray[np.float32]


def fit_periodic(circuit: Circuit, weights: Floats, rng: np.random.Generator) -> Iterator[Stage]:
    """Yield one `Wave` gate, if the search finds a clear correlation."""
    examples, n = circuit.examples, circuit.examples.n
    rows = np.flatnonzero(weights)[:MAX_ROWS]
    if not 2 <= n <= MAX_COLUMNS or len(rows) < MIN_ROWS_PER_PAIR * n * n // 2:
        return
    points = np.column_stack([examples.points[rows], np.ones(len(rows))])
    signs, row_weights = examples.signs[rows], weights[rows]
    correlation, form = _maximise_correlation(points, row_weights, signs, rng)
    if correlation > GOOD_CORRELATION / 2:
        turns = _refine(form, points, row_weights, signs) / (2 * np.pi)
        yield Stage.of_rule(circuit, circuit.add(_wave_gate(circuit, turns)), weights)


def _maximise_correlation(
    points: Floats, weights: Floats, signs: Floats, rng: np.random.Generator
) -> tuple[float, Floats]:
    """Return the best correlation over the restarts, and its quadratic form."""
    n = points.shape[1] - 1
    residuals = weights / weights.sum() * (signs - np.average(signs, weights=weights))
    columns = np.ascontiguousarray(points.T, np.float32)
    pairs = np.array(list(combinations(range(n), 2)))
    best = 0.0, np.zeros((n + 1, n + 1))
    for _ in range(min(n * n, MAX_STEPS // (SWEEPS * len(pairs)))):
        form = np.diag(rng.uniform(0, 2 * np.pi, n + 1))
        terms = (residuals * np.exp(1j * points @ form.diagonal())).astype(np.complex64)
        order = pairs[rng.permutation(SWEEPS * len(pairs)) % len(pairs)]
        correlation = _coordinate_ascent(columns, terms.real.copy(), terms.imag.copy(), order, form)
        if correlation > best[0]:
            best = correlation, form
        if correlation > GOOD_CORRELATION:
            break
    return best


@vectorised
def _coordinate_ascent(
    columns: Floats32, real: Floats32, imag: Floats32, pairs: Ints, form: Floats
) -> float:
    """Take one step for each of the pairs, updating `form`, and return the correlation.

    `real` and `imag` hold each row's term of the correlation, and are updated too.
    """
    for step in range(len(pairs)):
        a, b = pairs[step]
        first, second = columns[a], columns[b]
        # Real and imaginary sums over all rows, and over those where a, b or both are 1.
        r = ra = rb = rab = i = ia = ib = iab = np.float32(0)
        for row in range(len(real)):
            x, y, re, im = first[row], second[row], real[row], imag[row]
            r, ra, rb, rab = r + re, ra + x * re, rb + y * re, rab + x * y * re
            i, ia, ib, iab = i + im, ia + x * im, ib + y * im, iab + x * y * im
        angles = -np.arctan2(_cell_sums(i, ia, ib, iab), _cell_sums(r, ra, rb, rab))
        constant, of_a, of_b, of_both = _coefficients(angles)
        form[-1, -1] += constant
        form[a, a] += of_a
        form[b, b] += of_b
        form[a, b] += of_both
        c, ca, cb, cab = _coefficients(np.cos(angles))
        s, sa, sb, sab = _coefficients(np.sin(angles))
        for row in range(len(real)):
            x, y, re, im = first[row], second[row], real[row], imag[row]
            cos, sin = c + ca * x + y * (cb + cab * x), s + sa * x + y * (sb + sab * x)
            real[row], imag[row] = re * cos - im * sin, re * sin + im * cos
    return float(real.sum())


@vectorised
def _cell_sums(total: np.float32, a: np.float32, b: np.float32, both: np.float32) -> Floats32:
    """Return the sums over the four cells of two columns, by inclusion and exclusion."""
    return np.array([total - a - b + both, a - both, b - both, both], np.float32)


@vectorised
def _coefficients(cells: Floats32) -> tuple[float, float, float, float]:
    """Return the coefficients of 1, x, y and xy in the function with these four values."""
    neither, a, b, both = cells
    return neither, a - neither, b - neither, both - a - b + neither


def _refine(form: Floats, points: Floats, weights: Floats, signs: Floats) -> Floats:
    """Tune the form by minimising the logistic loss of ever larger multiples of cos(x'Qx).

    Stop when the loss rises. The labels are then too noisy for a steeper curve, which would bend
    the form towards the wrong ones.
    """
    centring = np.eye(len(form))
    centring[-1, :-1] = -0.5  # in centred columns the problem is well conditioned
    centred = points @ centring

    def loss(change: Floats, phases: Floats, steepness: float) -> tuple[float, Floats]:
        phases = phases + np.einsum("ij,ij->i", centred @ change.reshape(form.shape), centred)
        margins = steepness * signs * np.cos(phases)
        slopes = weights * expit(-margins) * steepness * signs * np.sin(phases)
        return weights @ np.logaddexp(0, -margins), ((centred.T * slopes) @ centred).ravel()

    start, least_loss = np.zeros(form.size), np.inf
    for steepness in (3, 10, 30, 100, 300):
        given = np.einsum("ij,ij->i", points @ form, points), steepness
        found = minimize(loss, start, given, "L-BFGS-B", jac=True, options={"maxiter": 60})
        if found.fun > least_loss:
            break
        least_loss = found.fun
        form = form + centring @ found.x.reshape(form.shape) @ centring.T
    return form


def _wave_gate(circuit: Circuit, turns: Floats) -> Wave:
    """Build the gate that is true where cos(2 pi x'Tx) > 0, for the matrix T = `turns`."""
    n, both_ways = len(turns) - 1, turns + turns.T
    steps = {(j, 1): turns[j, j] + both_ways[j, n] for j in range(n)}
    for a, b in combinations(range(n), 2):
        steps[circuit.all_of([(a, 1), (b, 1)])] = both_ways[a, b]
    reduced = {literal: step - round(step) for literal, step in steps.items()}
    steps, offset = round_weights(reduced, (turns[n, n] + 0.75) % 1, DECIMALS)
    return Wave(tuple(steps), tuple(steps.values()), offset)
