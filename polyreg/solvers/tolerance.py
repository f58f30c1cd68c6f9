"""Errors as exact fractions, and the search for the least degree that meets one."""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from itertools import count
from math import inf
from numbers import Rational

import numpy as np

from polyreg.errors import InputError


def as_fraction(error: object) -> Fraction:
    """A float is read as the simple fraction that rounds to it: 0.1 is 1/10, and 1 / 3 is 1/3."""
    if isinstance(error, Rational) and not isinstance(error, bool) and int(error.numerator) >= 0:
        return Fraction(int(error.numerator), int(error.denominator))
    if isinstance(error, float | np.floating) and 0 <= error < inf:
        exact = Fraction(*error.as_integer_ratio())
        simple = (exact.limit_denominator(2**bits) for bits in count())
        return next(near for near in simple if near == exact or type(error)(float(near)) == error)
    raise InputError(f"error must be a Fraction or a finite number of at least 0, not {error!r}")


def least_degree(suffices: Callable[[int], bool], enough: int) -> int:
    """The least degree that suffices, given that `enough` does. Low degrees are cheap: go up."""
    low, high = 0, 0
    while high < enough and not suffices(high):
        low, high = high + 1, min(enough, 2 * high + 1)
    return bisect_left(range(high), True, low, key=suffices)
