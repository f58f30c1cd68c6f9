"""Definition 5.1: the smallest collections of sets on which a function is concentrated.

A set's weight is its squared Fourier coefficient. Weights are multiples of 4^-n, so sums are exact.
"""

import numpy as np

from polyreg.cube.basis import Monomial
from polyreg.cube.bits import Bits, Floats, Ints, all_points
from polyreg.learners.queries.common.signals import sets_of_rows
from polyreg.theory.fourier import spectrum, weight_by_level


def weight_above(tables: Bits) -> Floats:
    """Return for each truth table a row whose entry k is the weight above level k."""
    return 1 - np.cumsum(weight_by_level(tables), axis=-1)


def degree_needed(tables: Bits, tail: float) -> Ints:
    """Find for each truth table the least degree with at most the weight `tail` above it."""
    degrees: Ints = (weight_above(tables) > tail).sum(axis=-1)
    return degrees


def heaviest_sets(table: Bits, allowed: float) -> tuple[list[Monomial], float]:
    """Find the fewest sets that leave out at most `allowed`, and the weight that they leave out."""
    weights = spectrum(table) ** 2
    order = np.argsort(-weights, kind="stable")
    tails = 1 - np.cumsum(weights[order])
    last = int(np.argmax(tails <= allowed))
    members = all_points(len(table).bit_length() - 1)[order[: last + 1]]
    return sets_of_rows(members), float(tails[last])
