"""Fourier analysis of a function on a cube too large to list, from its values at random points.

`f` maps a (q, n) array of bits to q bits. An interval misses with probability at most delta.
"""

from collections.abc import Callable, Iterable, Iterator
from math import log, sqrt

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.cube.basis import Basis, as_monomial
from polyreg.cube.bits import Bits, Floats, pack, random_points
from polyreg.cube.moments import Design
from polyreg.cube.randomness import RandomState, generator
from polyreg.problems.estimate import Estimate
from polyreg.problems.oracles import BATCH_BYTES, Oracle, batches
from polyreg.problems.problem import Hypothesis


class FourierEstimates:
    """Each method draws `draws` fresh points. `oracle.queries` counts the values asked for."""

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
        columns = list(as_monomial(monomial, self.n))
        differs = self._chance(lambda X: self.oracle(X) != X[:, columns].sum(axis=1) % 2)
        return Estimate(1 - 2 * differs.value, 1 - 2 * differs.high, 1 - 2 * differs.low)

    def influence(self, variable: int) -> Estimate:
        flipped = np.arange(self.n) == whole_number("variable", variable, 0, self.n - 1)
        return self._chance_of_change(lambda rows: flipped)

    def total_influence(self) -> Estimate:
        """n times the chance that flipping one random bit changes f."""
        one = self._chance_of_change(
            lambda rows: np.arange(self.n) == self.rng.integers(self.n, size=(rows, 1))
        )
        return Estimate(self.n * one.value, self.n * one.low, self.n * one.high)

    def noise_sensitivity(self, rate: float) -> Estimate:
        rate = number_between("rate", rate)
        return self._chance_of_change(lambda rows: self.rng.random((rows, self.n)) < rate)

    def weight_by_level(self, degree: int) -> list[Estimate]:
        """The weight of each level up to `degree`."""
        basis = Basis.up_to(self.n, degree)
        means = self._coefficients(basis)
        return [self._weight(means[basis.sizes == k]) for k in range(basis.degree + 1)]

    def weight_outside(self, collection: Iterable[Iterable[int]]) -> Estimate:
        """The least epsilon for which f is epsilon-concentrated on the collection."""
        monomials = {as_monomial(monomial, self.n) for monomial in collection}
        means = self._coefficients(Basis.of(self.n, monomials))
        inside = self._weight(means if () in monomials else means[1:])
        return Estimate(1 - inside.value, 1 - inside.high, 1 - inside.low)

    def _weight(self, means: Floats) -> Estimate:
        """Each draw is a vector of N signs, so McDiarmid's inequality bounds the mean's error."""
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

    def _chance_of_change(self, flips: Callable[[int], np.ndarray]) -> Estimate:
        return self._chance(lambda X: self.oracle(X) != self.oracle(X ^ flips(len(X))))

    def _chance(self, event: Hypothesis) -> Estimate:
        hits = sum(int(np.count_nonzero(event(points))) for points in self._batches())
        return Estimate.of_mean(hits / self.draws, self.draws, self.delta)

    def _batches(self) -> Iterator[Bits]:
        for rows in batches(self.draws, BATCH_BYTES // self.n):
            yield random_points(rows.stop - rows.start, self.n, self.rng)
