"""The heavy Fourier coefficients of a function, from few queries but without a proof.

This is the search of `common/spectrum_search.py`, followed by enough queries to tell which
coefficients are above the threshold. `goldreich_levin` adds tests that prove the answer.
"""

from polyreg.concepts.base import Hypothesis
from polyreg.cube.randomness import RandomState, generator
from polyreg.learners.queries.common.signals import Signal, Spectrum, heavy_part
from polyreg.learners.queries.common.spectrum_search import SpectrumSearch, checked_threshold
from polyreg.problems.oracles import Oracle


def sparse_spectrum(
    f: Hypothesis, n: int, threshold: float, random_state: RandomState = None
) -> Spectrum:
    """Find the heavy Fourier coefficients of (-1)^f, with fewer queries than `goldreich_levin`.

    The answer is checked on fresh queries, but has no proved failure probability.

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
    random_state : int, Generator, RandomState or None, default=None
        The seed of the random queries.

    Returns
    -------
    dict
        `{tuple of variables: estimate}`, the largest absolute value first. If the search finds the
        whole spectrum, the estimates are exact up to rounding.

    Examples
    --------
    >>> def f(X):
    ...     return X[:, 3] & X[:, 70]
    >>> heavy = sparse_spectrum(f, n=100, threshold=0.25, random_state=0)
    >>> {S: round(heavy[S], 2) for S in sorted(heavy)}
    {(): 0.5, (3,): 0.5, (3, 70): -0.5, (70,): 0.5}
    """
    threshold = checked_threshold(threshold)
    search = SpectrumSearch(Signal.of(Oracle(f, n)), generator(random_state))
    search.find_heavy(threshold)
    search.resolve_borderline(threshold)
    return heavy_part(search.coefficients, 3 * threshold / 4)
