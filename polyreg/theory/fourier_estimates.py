"""Estimates of Fourier quantities from a function's values at random points.

They serve where the cube is too large to enumerate, and each comes with a confidence interval.
"""

from collections.abc import Callable, Iterable, Iterator
from math import log, sqrt

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.concepts.base import Hypothesis
from polyreg.cube.basis import Basis, as_monomial
from polyreg.cube.bits import Bits, Floats, pack, random_points
from polyreg.cube.moments import Design
from polyreg.cube.randomness import RandomState, generator
from polyreg.cube.slices import slices
from polyreg.problems.estimate import Estimate
from polyreg.problems.oracles import BATCH_BYTES, Oracle


class FourierEstimates:
    """Estimate the Fourier quantities of a Boolean function by sampling.

    Each method draws fresh uniform points, and returns an `Estimate`: a `value`, and an interval
    from `low` to `high`.

    Parameters
    ----------
    f : callable
        Maps an array of bits of shape (q, n) to q bits.
    n : int
        The number of variables.
    draws : int, default=100_000
        The number of points that each method draws.
    delta : float, default=0.05
        An interval misses the true value with at most this probability.
    random_state : int, Generator, RandomState or None
        The seed of the draws.

    Attributes
    ----------
    oracle : Oracle
        The function. `oracle.queries` counts the values asked for so far.

    Examples
    --------
    >>> estimates = FourierEstimates(lambda X: X[:, 0] & X[:, 99], n=100, random_state=0)
    >>> influence = estimates.influence(99)
    >>> influence.low < 0.5 < influence.high
    True
    """

    def __init__(
        self,
        f: Hypothesis,
        n: int,
        draws: int = 100_000,
        delta: float = 0.05,
        random_state: RandomState = None,
    ) -> None:
        self.oracle = Oracle(f, n)
        self.n = self.oracle.n
        self.draws = whole_number("draws", draws, 2)
        self.delta = number_between("delta", delta, strictly=True)
        self.rng = generator(random_state)

    def coefficient(self, monomial: Iterable[int]) -> Estimate:
        """Estimate the Fourier coefficient of one set.

        Parameters
        ----------
        monomial : iterable of int
            The indices of the variables in the set.

        Returns
        -------
        Estimate
            The mean of (-1)^(f(x) + the sum of those bits).

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> xor.coefficient((0, 1)).value
        1.0
        """
        columns = list(as_monomial(monomial, self.n))
        differs = self._probability(lambda X: self.oracle(X) != X[:, columns].sum(axis=1) % 2)
        return Estimate(1 - 2 * differs.value, 1 - 2 * differs.high, 1 - 2 * differs.low)

    def influence(self, variable: int) -> Estimate:
        """Estimate the influence of one variable.

        Parameters
        ----------
        variable : int
            Its index, from 0.

        Returns
        -------
        Estimate
            The probability that flipping it changes f.

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> xor.influence(0).value, xor.influence(4).value
        (1.0, 0.0)
        """
        flipped = np.arange(self.n) == whole_number("variable", variable, 0, self.n - 1)
        return self._probability_of_change(lambda rows: flipped)

    def total_influence(self) -> Estimate:
        """Estimate the sum of the variables' influences.

        Returns
        -------
        Estimate
            n times the probability that flipping one random bit changes f.

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> round(xor.total_influence().value, 1)
        2.0
        """
        per_bit = self._probability_of_change(
            lambda rows: np.arange(self.n) == self.rng.integers(self.n, size=(rows, 1))
        )
        return Estimate(self.n * per_bit.value, self.n * per_bit.low, self.n * per_bit.high)

    def noise_sensitivity(self, rate: float) -> Estimate:
        """Estimate the noise sensitivity of f.

        Parameters
        ----------
        rate : float
            The probability, from 0 to 1, with which each bit flips independently.

        Returns
        -------
        Estimate
            The probability that the flips change f.

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> round(xor.noise_sensitivity(0.1).value, 2)
        0.18
        """
        rate = number_between("rate", rate)
        return self._probability_of_change(lambda rows: self.rng.random((rows, self.n)) < rate)

    def weight_by_level(self, degree: int) -> list[Estimate]:
        """Estimate the Fourier weight at each degree. This needs many more draws than sets.

        Parameters
        ----------
        degree : int
            The highest degree wanted.

        Returns
        -------
        list of Estimate
            Entry k is the sum of the squared coefficients of the sets of size k.

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> [round(weight.value, 2) for weight in xor.weight_by_level(2)]
        [0.0, 0.0, 1.0]
        """
        basis = Basis.up_to(self.n, degree)
        means = self._coefficients(basis)
        return [self._weight(means[basis.sizes == k]) for k in range(basis.degree + 1)]

    def weight_outside(self, collection: Iterable[Iterable[int]]) -> Estimate:
        """Estimate the Fourier weight outside some sets. This needs many more draws than sets.

        Parameters
        ----------
        collection : iterable of tuples of int
            The sets, as indices of variables.

        Returns
        -------
        Estimate
            The least epsilon for which f is epsilon-concentrated on the collection.

        Examples
        --------
        >>> xor = FourierEstimates(lambda X: X[:, 0] ^ X[:, 1], n=5, random_state=0)
        >>> xor.weight_outside([(0, 1)]).value
        0.0
        """
        monomials = {as_monomial(monomial, self.n) for monomial in collection}
        means = self._coefficients(Basis.of(self.n, monomials))
        inside = self._weight(means if () in monomials else means[1:])
        return Estimate(1 - inside.value, 1 - inside.high, 1 - inside.low)

    def _weight(self, means: Floats) -> Estimate:
        """Estimate the sum of the squares of some coefficients, from their sample means.

        Each draw is a vector of signs, one for each coefficient. So McDiarmid's inequality bounds
        the Euclidean distance between the means and the true coefficients.
        """
        count, length = len(means), float(np.linalg.norm(means))
        radius = sqrt(count / self.draws) * (1 + sqrt(2 * log(1 / self.delta)))
        unbiased = (self.draws * length**2 - count) / (self.draws - 1)
        low, high = max(0, length - radius) ** 2, (length + radius) ** 2
        return Estimate(*np.clip([np.clip(unbiased, low, high), low, high], 0, 1).tolist())

    def _coefficients(self, basis: Basis) -> Floats:
        sums = np.zeros(len(basis))
        for points in self._batches():
            signs = np.where(self.oracle(points), -1.0, 1.0)
            sums += Design(pack(points), basis, parities=True).moments(signs)
        return sums / self.draws

    def _probability_of_change(self, flips: Callable[[int], np.ndarray]) -> Estimate:
        return self._probability(lambda X: self.oracle(X) != self.oracle(X ^ flips(len(X))))

    def _probability(self, event: Hypothesis) -> Estimate:
        hits = sum(int(np.count_nonzero(event(points))) for points in self._batches())
        return Estimate.of_mean(hits / self.draws, self.draws, self.delta)

    def _batches(self) -> Iterator[Bits]:
        for rows in slices(self.draws, BATCH_BYTES // self.n):
            yield random_points(rows.stop - rows.start, self.n, self.rng)
