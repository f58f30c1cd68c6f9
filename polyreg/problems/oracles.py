"""Access to an unknown function, by membership queries and by uniformly random examples."""

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import whole_number
from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import Bits, Words, as_bits, pack, random_words, unpack
from polyreg.cube.slices import slices
from polyreg.errors import InputError
from polyreg.problems.marginals import MAX_BITS

BATCH_BYTES = 2**22  # the largest array that f is given
MAX_HELD_WORDS = 2**26  # the most 64-bit words that the points of one sample may take


class Oracle:
    """A wrapper around a Boolean function that checks its answers and counts how many are asked.

    Parameters
    ----------
    f : callable
        Maps an array of bits of shape (q, n) to q bits. It gets a fresh array of at most 4 MB in
        each call, which it may change or keep.
    n : int
        The number of input bits.

    Attributes
    ----------
    queries : int
        The number of points queried so far.
    examples : int
        The number of random examples drawn so far.

    Examples
    --------
    >>> oracle = Oracle(lambda X: X[:, 0] & X[:, 2], n=3)
    >>> oracle([[1, 0, 1], [1, 1, 0]]).tolist(), oracle.queries
    ([1, 0], 2)
    """

    def __init__(self, f: Hypothesis, n: int) -> None:
        if not callable(f):
            raise InputError(f"f must be a function of a (q, n) array, not a {type(f).__name__}")
        self._f = f
        self.n = whole_number("n", n, 1, MAX_BITS)
        self.queries = self.examples = 0

    def __call__(self, X: ArrayLike) -> Bits:
        """Query f at the rows of `X`.

        Parameters
        ----------
        X : array-like of 0/1 or bool, shape (q, n)

        Returns
        -------
        ndarray of uint8, shape (q,)
        """
        points = as_bits(X)
        if points.shape[1] != self.n:
            raise InputError(f"X has {points.shape[1]:,} columns, but n = {self.n:,}")
        return self.query(pack(points))

    def query(self, words: Words) -> Bits:
        """Query f at points that are packed into 64-bit words.

        Parameters
        ----------
        words : ndarray of uint64, shape (q, ceil(n / 64))
            Bit j of a point is bit j % 64 of its word j // 64.

        Returns
        -------
        ndarray of uint8, shape (q,)

        Examples
        --------
        >>> Oracle(lambda X: X[:, 2], n=3).query(np.uint64([[0b100], [0b011]])).tolist()
        [1, 0]
        """
        self.queries += len(words)
        return self._labels(words)

    def draw(self, m: int, rng: np.random.Generator) -> tuple[Words, Bits]:
        """Draw uniformly random points, and label them with f.

        Parameters
        ----------
        m : int
            The number of examples.
        rng : numpy.random.Generator

        Returns
        -------
        words : ndarray of uint64, shape (m, ceil(n / 64))
            The points, packed as for `query`.
        labels : ndarray of uint8, shape (m,)

        Examples
        --------
        >>> words, labels = Oracle(lambda X: X[:, 0], n=70).draw(5, np.random.default_rng(0))
        >>> words.shape, labels.shape
        ((5, 2), (5,))
        """
        most = MAX_HELD_WORDS // -(-self.n // 64)
        words = random_words(whole_number("the number of examples", m, 0, most), self.n, rng)
        self.examples += len(words)
        return words, self._labels(words)

    def _labels(self, words: Words) -> Bits:
        labels = np.empty(len(words), np.uint8)
        for rows in slices(len(words), BATCH_BYTES // self.n):
            answers = as_bits(self._f(unpack(words[rows], self.n)), "f(X)", ndim=1)
            if len(answers) != rows.stop - rows.start:
                raise InputError(
                    f"f must give one value a row, but gave {len(answers):,} for "
                    f"{rows.stop - rows.start:,} rows"
                )
            labels[rows] = answers
        return labels
