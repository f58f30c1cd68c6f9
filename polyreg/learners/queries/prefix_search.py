"""The textbook proof of Goldreich and Levin's theorem: a recursion on the prefixes of sets.

For a set S of the first k variables, the *bucket* of S holds every set that agrees with S on those
variables. Draw x and x' at random, but equal in the other variables. With F = (-1)^f, the bucket's
Fourier weight is then the mean of F(x) F(x') chi_S(x XOR x'), so queries can estimate it.

Start with the one bucket of all sets. Split each bucket by the next variable, and drop the halves
that weigh less than t^2 / 2, where t is the threshold. If all estimates are within t^2 / 4:

- a bucket with a coefficient of size t is never dropped;
- each bucket that is kept weighs at least t^2 / 4, so at most 4 / t^2 are kept, by Parseval;
- after n splits every bucket is one set, whose coefficient is at least t / 2 in size.

The buckets of one level share their queries. `goldreich_levin` makes the same promise from far
fewer queries, so this version is for reading and for comparison.
"""

from math import ceil, log

import numpy as np

from polyreg.checks import number_between
from polyreg.concepts.base import Hypothesis
from polyreg.cube.basis import Basis, Monomial
from polyreg.cube.bits import pack, random_words
from polyreg.cube.randomness import RandomState, generator
from polyreg.cube.slices import slices
from polyreg.errors import InputError
from polyreg.learners.queries.common.parity_matrix import ParityMatrix
from polyreg.learners.queries.common.signals import Signal, Spectrum, heavy_part
from polyreg.learners.queries.common.spectrum_search import checked_threshold
from polyreg.learners.queries.goldreich_levin import estimate_coefficients
from polyreg.problems.oracles import BATCH_BYTES, Oracle

MAX_QUERIED_BITS = 10**12  # queries times n


def prefix_search(
    f: Hypothesis, n: int, threshold: float, delta: float = 0.05, random_state: RandomState = None
) -> Spectrum:
    """Find the heavy Fourier coefficients of (-1)^f by the textbook Goldreich-Levin recursion.

    It takes about 64 n ln(n / (threshold^2 delta)) / threshold^4 queries, whatever f is.

    Parameters
    ----------
    f : callable
        Maps a uint8 array of shape (q, n) to q values of 0/1.
    n : int
        The number of input bits. The queries may have at most 10^12 bits in all.
    threshold : float
        Every coefficient of at least this absolute value is wanted, and none below half of it.
    delta : float, default=0.05
        The probability allowed for a wrong answer.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the random queries.

    Returns
    -------
    dict
        `{tuple of variables: estimate}`, the largest absolute value first. With probability
        1 - delta, it holds the right sets and each estimate is within threshold / 4.

    Examples
    --------
    >>> sorted(prefix_search(lambda X: X[:, 3] & X[:, 17], n=20, threshold=0.5, random_state=0))
    [(), (3,), (3, 17), (17,)]
    """
    threshold, delta = checked_threshold(threshold), number_between("delta", delta, strictly=True)
    signal, rng = Signal.of(Oracle(f, n)), generator(random_state)
    pairs = pairs_per_level(signal.n, threshold, delta)
    if (queries := 2 * pairs * signal.n) * signal.n > MAX_QUERIED_BITS:
        raise InputError(
            f"the textbook recursion would take {queries:.1e} queries of {signal.n:,} bits; "
            "raise the threshold, or use goldreich_levin"
        )
    sets = heavy_sets(signal, threshold, pairs, rng)
    estimates = estimate_coefficients(
        signal, Basis.of(signal.n, sets), threshold / 4, delta / 2, rng
    )
    return heavy_part({S: estimates[S] for S in sets}, 0)


def pairs_per_level(n: int, threshold: float, delta: float) -> int:
    """Return how many pairs put all weights within threshold^2 / 4, with chance 1 - delta / 2.

    This is Hoeffding's inequality, with a union bound over the buckets of all n levels.
    """
    buckets = 8 * n / threshold**2
    return ceil(32 * (log(4 * buckets) - log(delta)) / threshold**4)


def heavy_sets(
    signal: Signal, threshold: float, pairs: int, rng: np.random.Generator
) -> list[Monomial]:
    """Split the buckets by one variable after another, and keep the heavy halves."""
    buckets: list[Monomial] = [()]
    for variable in range(signal.n):
        halves = buckets + [(*S, variable) for S in buckets]
        weights = bucket_weights(signal, halves, variable + 1, pairs, rng)
        buckets = [S for S in halves if weights[S] >= threshold**2 / 2]
    return buckets


def bucket_weights(
    signal: Signal, buckets: list[Monomial], k: int, pairs: int, rng: np.random.Generator
) -> dict[Monomial, float]:
    """Estimate the weights of buckets, which are given by their sets of the first k variables."""
    n, basis = signal.n, Basis.of(signal.n, buckets)
    first_k = pack(np.array([np.arange(n) < k], np.uint8))
    sums = np.zeros(len(basis))
    for batch in slices(pairs, BATCH_BYTES // n):
        x = random_words(batch.stop - batch.start, n, rng)
        difference = random_words(len(x), n, rng) & first_k
        sums += ParityMatrix(basis, difference).sums(signal.at(x) * signal.at(x ^ difference))
    return dict(zip(basis.monomials, (sums / pairs).tolist(), strict=True))
