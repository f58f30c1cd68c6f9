"""The bounds of Ding (2017), with their constants."""

from math import ceil, log, log1p, log2

import numpy as np

from polyreg.cube.bits import Floats


def threshold_draws(epsilon: float, delta: float) -> int:
    """Proposition 3: the draws after which a good threshold is missed with probability <= delta.

    By Markov's inequality, one draw errs more than (1 + epsilon) times the L1 loss with
    probability at most 1 / (1 + epsilon).
    """
    return ceil(log(1 / delta) / log1p(epsilon))


def circuit_vc_dimension(n: int, monomials: int) -> float:
    """Proposition 5's O(n N log N), with constant 1 and base 2."""
    return n * monomials * log2(monomials)


def uniform_convergence_examples(vc_dimension: int, epsilon: float, delta: float) -> int:
    """Theorem 6: the examples after which every sample error is within epsilon of the truth."""
    return ceil(64 / epsilon**2 * (2 * vc_dimension * log(12 / epsilon) + log(4 / delta)))


def chernoff_cutoff(mean: Floats, delta: float) -> Floats:
    """Claim 9's limit on a binomial count. It can fail where the mean is below 3 ln(1/delta)."""
    return mean + np.sqrt(3 * mean * log(1 / delta))


def bernstein_cutoff(mean: Floats, delta: float) -> Floats:
    """A binomial count exceeds this with probability at most delta, whatever its mean."""
    return mean + np.sqrt(2 * mean * log(1 / delta)) + log(1 / delta) / 3


def agnostic_examples(monomials: int, epsilon: float, delta: float) -> int:
    """Proposition 10: Theorem 6 at epsilon/3 and delta/3.

    Halfspaces over N monomials and a constant have VC dimension at most N + 1.
    """
    return uniform_convergence_examples(monomials + 1, epsilon / 3, delta / 3)
