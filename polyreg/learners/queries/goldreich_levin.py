"""Goldreich and Levin's theorem: queries find every heavy Fourier coefficient of any function.

The textbook algorithm, in `prefix_search.py`, estimates Fourier weights to within t^2, where t
is the threshold, which takes about n / t^4 queries. This one lets `SpectrumSearch` propose a list
L, and accepts it only after a test on fresh queries. The guarantee rests on the tests alone, so it
holds for every F = (-1)^f, however the search went. Attempt a = 1, 2, ... gives each of the two
tests the failure probability d = delta / (3 * 2^a).

1. *Agreement.* Let G be the search's polynomial, and C = 1 + sum |G^(S)|, so that |F - G| <= C. If
   some coefficient of G is off by t/5, then E|F - G| >= t/5, and F differs from G beyond rounding
   with probability at least t / (6C). All of (6C/t) ln(1/d) random points then agree with
   probability at most d. If they all agree, G's coefficients are the estimates.
2. *Completeness.* Otherwise hash F into B bins, and take the root mean square of each bin's value
   U_p[j] (see `common/hashing.py`) over R random shifts p. A round passes if that is below 3t/4 in
   every bin that holds no set of L.
   Suppose that S is not in L, and |F^(S)| >= t. It shares a bin with L with probability at most
   |L|/B. Its bin's root mean square is at least the size of the mean of U_p[j] chi_S(p). Over hash
   and shifts, that has the expectation F^(S) and, by Parseval, a variance of at most 1/(BR). By
   Cantelli's inequality it falls short by t/4 with probability at most 1 / (1 + BR t^2/16).
   Independent rounds bring the sum of these two probabilities down to d.
3. If that test passes, (32/t^2) ln(6|L|/delta) random points estimate all of L to within t/4,
   except with probability delta/3 (Hoeffding).

These failure probabilities sum to delta. Keeping the estimates of at least 3t/4 then keeps every
coefficient of size t, and none below t/2. A failed attempt doubles B and lowers the search's
threshold, so the loop ends with probability 1, or raises an error at the limits on memory. The
tests take O(log(1/(t delta)) / t^2) queries whatever n is. Only the search costs a factor n, when
it decodes sets.
"""

from itertools import count
from math import ceil, log

import numpy as np

from polyreg.checks import number_between
from polyreg.concepts.base import Hypothesis
from polyreg.cube.basis import Basis
from polyreg.cube.bits import random_words
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.randomness import RandomState, generator
from polyreg.cube.slices import slices
from polyreg.learners.queries.common.hashing import BATCH_WORDS, SpectrumHash
from polyreg.learners.queries.common.parity_matrix import ParityMatrix
from polyreg.learners.queries.common.signals import Signal, Spectrum, coefficients_of, heavy_part
from polyreg.learners.queries.common.spectrum_search import SpectrumSearch, checked_threshold
from polyreg.problems.oracles import Oracle

SHIFTS = 8  # R in the completeness test
ROUNDING = 1e-9  # a smaller difference counts as agreement


def goldreich_levin(
    f: Hypothesis, n: int, threshold: float, delta: float = 0.05, random_state: RandomState = None
) -> Spectrum:
    """Find the heavy Fourier coefficients of (-1)^f, with a proved failure probability.

    Parameters
    ----------
    f : callable
        Maps a uint8 array of shape (q, n) to q values of 0/1. It must give the same answer
        whenever it is asked the same point.
    n : int
        The number of input bits, at most 1,000,000.
    threshold : float
        From 0.0001 to 1. Every coefficient of at least this absolute value is wanted, and none
        below half of it. Those in between may or may not be returned.
    delta : float, default=0.05
        The probability allowed for a wrong answer, whatever f is.
    random_state : int, Generator, RandomState or None, default=None
        The seed of the random queries.

    Returns
    -------
    dict
        `{tuple of variables: estimate}`, the largest absolute value first. With probability
        1 - delta, it holds the right sets and each estimate is within threshold / 4.

    Examples
    --------
    >>> def f(X):
    ...     return X[:, 3] & X[:, 70]
    >>> heavy = goldreich_levin(f, n=100, threshold=0.25, random_state=0)
    >>> {S: round(heavy[S], 2) for S in sorted(heavy)}
    {(): 0.5, (3,): 0.5, (3, 70): -0.5, (70,): 0.5}
    """
    threshold, delta = checked_threshold(threshold), number_between("delta", delta, strictly=True)
    return certified_spectrum(Signal.of(Oracle(f, n)), threshold, delta, generator(random_state))


def certified_spectrum(
    signal: Signal, threshold: float, delta: float, rng: np.random.Generator
) -> Spectrum:
    """Run `goldreich_levin` on a signal, with arguments that are already checked."""
    search = SpectrumSearch(signal, rng)
    for attempt in count():
        search.find_heavy(threshold * 0.8**attempt)
        estimates, test_delta = search.coefficients, delta / (6 * 2**attempt)
        if search.is_exact or passes_agreement_test(signal, estimates, threshold, test_delta, rng):
            break
        found = Basis.of(signal.n, heavy_part(estimates, threshold / 4))
        bins = 2**attempt * max(16 / threshold**2, 8 * len(found))
        if search.query_whole_cube_within(SHIFTS * bins):  # the cost of one round
            continue
        if passes_completeness_test(signal, found, threshold, bins, test_delta, rng):
            estimates = estimate_coefficients(signal, found, threshold / 4, delta / 3, rng)
            break
    return heavy_part(estimates, 3 * threshold / 4)


def passes_agreement_test(
    signal: Signal, estimates: Spectrum, threshold: float, delta: float, rng: np.random.Generator
) -> bool:
    """Test 1: check that the estimated expansion equals the signal at random points."""
    residual = signal.minus(Polynomial.of_parities(signal.n, estimates))
    largest = 1 + sum(map(abs, estimates.values()))
    points = ceil(6 * largest / threshold * -log(delta))
    return all(
        np.abs(residual.at(random_words(rows.stop - rows.start, signal.n, rng))).max() <= ROUNDING
        for rows in slices(points, 1024)
    )


def passes_completeness_test(
    signal: Signal,
    found: Basis,
    threshold: float,
    bins: float,
    delta: float,
    rng: np.random.Generator,
) -> bool:
    """Test 2: check that every heavy bin of a random hash holds one of the sets found."""
    miss_probability = 1.0  # that a heavy set has escaped all rounds so far
    while miss_probability > delta:
        hashed = SpectrumHash(signal, bins, rng)
        weights = hashed.weights(SHIFTS)
        weights[hashed.bins_of(found)] = 0
        if weights.max() >= (3 * threshold / 4) ** 2:
            return False
        falls_short = 1 / (1 + hashed.bins * SHIFTS * threshold**2 / 16)
        miss_probability *= len(found) / hashed.bins + falls_short
    return True


def estimate_coefficients(
    signal: Signal, found: Basis, accuracy: float, delta: float, rng: np.random.Generator
) -> Spectrum:
    """Step 3: estimate all the sets to within `accuracy`, with probability 1 - delta."""
    points = ceil(2 * (log(2 * len(found)) - log(delta)) / accuracy**2)
    sums = np.zeros(len(found))
    for rows in slices(points, BATCH_WORDS * 16 // max(signal.n, 64)):
        words = random_words(rows.stop - rows.start, signal.n, rng)
        sums += ParityMatrix(found, words).sums(signal.at(words))
    return coefficients_of(Polynomial(found, sums / points, parities=True))
