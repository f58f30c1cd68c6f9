"""The labelled examples that a problem gives a learner, and the limits on their number."""

from dataclasses import dataclass

import numpy as np

from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import Bits, Ints
from polyreg.errors import InputError

MAX_SAMPLE_BITS = 2 * 10**9  # rows times n, for a sample that is held as rows
MAX_EXAMPLES = 10**18  # counts are 64-bit integers


@dataclass(frozen=True)
class Examples:
    """Labelled examples, in which row k of `X` and `y` occurs `counts[k]` times."""

    X: Bits
    y: Bits
    counts: Ints

    def shuffled_rows(self, rng: np.random.Generator) -> tuple[Bits, Bits]:
        """Return X and y with one row for each example, in random order."""
        order = rng.permutation(np.repeat(np.arange(len(self.y)), self.counts))
        return self.X[order], self.y[order]

    def error(self, hypothesis: Hypothesis) -> float:
        """Return the fraction of the examples that the hypothesis gets wrong."""
        return float(np.average(hypothesis(self.X) != self.y, weights=self.counts))


def check_sample_size(m: int, n: int) -> None:
    """Refuse a sample that is too large to store with one row for each example."""
    most = MAX_SAMPLE_BITS // max(n, 32)  # a short row still has its label, count and index
    if m > most:
        raise InputError(f"{m:,} rows of {n} bits are too many to hold; the limit is m = {most:,}")
