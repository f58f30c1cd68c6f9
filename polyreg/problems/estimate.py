"""A number that is known exactly, or only to lie in an interval."""

from dataclasses import dataclass
from math import log
from typing import Self

from scipy.optimize import brentq
from scipy.special import rel_entr


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @classmethod
    def exactly(cls, value: float) -> Self:
        return cls(value, value, value)

    @classmethod
    def of_mean(cls, mean: float, draws: int, delta: float = 0.05) -> Self:
        """From the mean of independent draws in [0, 1]; wrong with probability at most delta.

        The interval inverts Hoeffding's bound in its relative-entropy form, which stays narrow
        near 0 and 1.
        """

        def surprise(p: float) -> float:
            return float(draws * (rel_entr(mean, p) + rel_entr(1 - mean, 1 - p)) - log(2 / delta))

        def limit(end: float) -> float:
            inside = min(max(end, 1e-15), 1 - 1e-15)
            return end if surprise(inside) <= 0 else float(brentq(surprise, mean, inside))

        return cls(mean, limit(0.0), limit(1.0))

    @property
    def is_exact(self) -> bool:
        return self.low == self.high
