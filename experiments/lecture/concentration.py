"""Definition 5.1: the least collections on which a truth table is concentrated.

Weights are multiples of 4^-n, so their sums are exact.
"""

import numpy as np

from polyreg.cube.basis import Monomial
from polyreg.cube.bits import Bits, Floats, Ints, all_points
from polyreg.theory.fourier import spectrum, weight_by_level


def weight_above(tables: Bits) -> Floats:
    """Entry k of a row is the weight above level k."""
    return 1 - np.cumsum(weight_by_level(tables), axis=-1)


def degree_needed(tables: Bits, tail: float) -> Ints:
    """The least degree with at most this weight above it."""
    degrees: Ints = (weight_above(tables) > tail).sum(axis=-1)
    return degrees


def heaviest_sets(table: Bits, allowed: float) -> tuple[list[Monomial], float]:
    """The smallest collection that leaves out at most this weight, and the weight it leaves out."""
    weights = spectrum(table) ** 2
    order = np.argsort(-weights, kind="stable")
    tails = 1 - np.cumsum(weights[order])
    last = int(np.argmax(tails <= allowed))
    members = all_points(len(table).bit_length() - 1)[order[: last + 1]]
    return [tuple(np.flatnonzero(row).tolist()) for row in members], float(tails[last])
