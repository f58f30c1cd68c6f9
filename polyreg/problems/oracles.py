"""The two ways of access to a function: membership queries and uniformly random examples."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import whole_number
from polyreg.cube.bits import Bits, Floats, Words, as_bits, pack, unpack
from polyreg.errors import InputError
from polyreg.problems.marginals import MAX_BITS
from polyreg.problems.problem import Flips, Hypothesis, Problem

BATCH_BYTES = 2**22  # f never sees more at once
MAX_HELD_WORDS = 2**26  # of the packed points of one sample


class Oracle:
    """Counted access to f, which maps a (q, n) array of bits to q bits.

    Points are kept packed, and unpacked for f one batch at a time. So f may change or keep the
    array that it gets.
    """

    def __init__(self, f: Hypothesis, n: int) -> None:
        if not callable(f):
            raise InputError(f"f must be a function of a (q, n) array, not a {type(f).__name__}")
        self._f = f
        self.n = whole_number("n", n, 1, MAX_BITS)
        self.queries = self.examples = 0

    def __call__(self, X: ArrayLike) -> Bits:
        """Query the rows of a 0/1 array."""
        points = as_bits(X)
        if points.shape[1] != self.n:
            raise InputError(f"X has {points.shape[1]:,} columns, but n = {self.n:,}")
        return self.query(pack(points))

    def query(self, words: Words) -> Bits:
        """Query packed points."""
        self.queries += len(words)
        return self._labels(words)

    def draw(self, m: int, rng: np.random.Generator) -> tuple[Words, Bits]:
        """m uniformly random examples, as packed points and their labels."""
        most = MAX_HELD_WORDS // -(-self.n // 64)
        words = random_words(whole_number("the number of examples", m, 0, most), self.n, rng)
        self.examples += len(words)
        return words, self._labels(words)

    def _labels(self, words: Words) -> Bits:
        labels = np.empty(len(words), np.uint8)
        for rows in batches(len(words), BATCH_BYTES // self.n):
            answers = as_bits(self._f(unpack(words[rows], self.n)), "f(X)", ndim=1)
            if len(answers) != rows.stop - rows.start:
                raise InputError(
                    f"f must give one value a row, but gave {len(answers):,} for "
                    f"{rows.stop - rows.start:,} rows"
                )
            labels[rows] = answers
        return labels


def batches(count: int, size: int) -> Iterator[slice]:
    """Consecutive slices that cover range(count), of `size` items or at least one."""
    size = max(1, size)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def random_words(rows: int, n: int, rng: np.random.Generator) -> Words:
    """Independent uniform points, packed."""
    words = rng.integers(2**64, size=(rows, -(-n // 64)), dtype=np.uint64)
    words[:, -1] >>= np.uint64(-n % 64)
    return words


def frozen_flips(
    rate_at: Callable[[Bits], ArrayLike], n: int, rng: np.random.Generator
) -> Callable[[Bits], Bits]:
    """Toss each point's coin once and for all: x is flipped if a keyed hash of x is below its rate.

    A learner could otherwise remove the noise by asking again.
    """
    keys = rng.integers(2**64, size=-(-n // 64), dtype=np.uint64)

    def is_flipped(points: Bits) -> Bits:
        hashes = _mixed(_mixed(pack(points) + keys).sum(axis=1, dtype=np.uint64))
        coins: Floats = (hashes >> np.uint64(11)) * 2.0**-53
        return (coins < np.asarray(rate_at(points))).view(np.uint8)

    return is_flipped


def frozen(problem: Problem, rng: np.random.Generator) -> Problem:
    """The problem with its noise tossed, so that the label is a function of x.

    Another concept may fit that function better than the planted one does. So the noise rate no
    longer gives opt.
    """
    if problem.flips.mass == 0:
        return problem
    return replace(problem, flips=Flips(frozen_flips(problem.flips.rate_at, problem.n, rng)))


def _mixed(words: Words) -> Words:
    """The finaliser of SplitMix64: a bijection in which every bit affects all the others."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return words ^ (words >> np.uint64(31))
