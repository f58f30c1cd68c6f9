"""Marginals: distributions of the input x over {0,1}^n."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import is_up_to_date, number_between, whole_number
from polyreg.cube.bits import (
    MAX_ENUMERATED_BITS,
    Bits,
    Floats,
    all_points,
    as_array,
    as_bits,
    random_points,
)
from polyreg.cube.sample import as_weights
from polyreg.errors import InputError
from polyreg.problems.read_only import read_only

MAX_BITS = 1_000_000


class Marginal(ABC):
    """A distribution of the input x over {0,1}^n.

    A subclass passes n to this constructor, and defines `sample`, `means` and `support`.

    Parameters
    ----------
    n : int
        The number of bits, at most 1,000,000.

    Examples
    --------
    >>> class OneHot(Marginal):
    ...     def sample(self, rows, rng):
    ...         return np.eye(self.n, dtype=np.uint8)[rng.integers(self.n, size=rows)]
    ...
    ...     def means(self):
    ...         return np.full(self.n, 1 / self.n)
    ...
    ...     def support(self):
    ...         return np.eye(self.n, dtype=np.uint8), np.full(self.n, 1 / self.n)
    >>> OneHot(30).support_size
    30
    """

    def __init__(self, n: int) -> None:
        self.n = whole_number("n", n, 1, MAX_BITS)

    @abstractmethod
    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        """Draw independent points.

        Parameters
        ----------
        rows : int
        rng : numpy.random.Generator

        Returns
        -------
        ndarray of uint8, shape (rows, n)
        """

    @abstractmethod
    def means(self) -> Floats:
        """Give the probability that each bit is 1.

        Returns
        -------
        ndarray of float, shape (n,)
        """

    @abstractmethod
    def support(self) -> tuple[Bits, Floats] | None:
        """Enumerate the distribution, or return None if it has too many points.

        Returns
        -------
        points : ndarray of uint8, shape (size, n)
        probabilities : ndarray of float, shape (size,)
        """

    @property
    def support_size(self) -> int | None:
        """The number of points that `support` gives, or None if they cannot be enumerated."""
        support = self.support()
        return None if support is None else len(support[0])

    @property
    def is_uniform(self) -> bool:
        """Whether the distribution is known to be uniform on the cube."""
        return False

    def joint_distribution(self, variables: Sequence[int]) -> Floats:
        """Give the joint distribution of a few bits.

        If `support` is None, adversaries and exact true errors need this method.

        Parameters
        ----------
        variables : sequence of k ints, in increasing order

        Returns
        -------
        ndarray of float, shape (2^k,)
            Entry i is the probability that `x[variables[j]]` equals bit j of i, for every j.
        """
        raise InputError(f"{type(self).__name__} does not give the joint distribution of its bits")

    @property
    def has_joint_distribution(self) -> bool:
        """Whether `joint_distribution` is defined for the distribution that `sample` draws from."""
        return is_up_to_date(self, "joint_distribution", ["sample", "support"])

    @property
    def has_independent_bits(self) -> bool:
        """Whether the bits are known to be independent."""
        return False

    def min_distance(self, degree: int) -> float:
        """Bound the distance between two different Boolean functions of low degree.

        Parameters
        ----------
        degree : int
            The highest degree of the functions as real polynomials.

        Returns
        -------
        float
            They differ with at least this probability. The default is 0.
        """
        return 0.0


class CubeMarginal(Marginal):
    """A marginal on the whole cube. Its support can be enumerated up to 22 bits."""

    def support(self) -> tuple[Bits, Floats] | None:
        if self.support_size is None:
            return None
        return all_points(self.n), self.joint_distribution(range(self.n))

    @property
    def support_size(self) -> int | None:
        return None if self.n > MAX_ENUMERATED_BITS else 1 << self.n


class Product(CubeMarginal):
    """A product distribution: the bits are independent.

    Parameters
    ----------
    n : int
    bias : float or sequence of n floats, default=0.5
        Pr[x_j = 1], as one number for all bits or as one for each.

    Examples
    --------
    >>> Product(2, bias=[0.5, 0.25]).support()[1].tolist()
    [0.375, 0.375, 0.125, 0.125]
    """

    def __init__(self, n: int, bias: float | Sequence[float] = 0.5) -> None:
        super().__init__(n)
        biases = [number_between("marginal.bias", p) for p in np.ravel(bias).tolist()]
        if len(biases) not in (1, self.n):
            raise InputError(f"marginal.bias has {len(biases)} entries, but n = {n}")
        self.biases = np.broadcast_to(biases, self.n)

    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        if self.is_uniform:
            return random_points(rows, self.n, rng)
        points = np.empty((rows, self.n), np.uint8)
        for block in np.array_split(points, 1 + points.size // 2**20):
            block[:] = rng.random(block.shape) < self.biases
        return points

    def means(self) -> Floats:
        return self.biases

    def min_distance(self, degree: int) -> float:
        if not self.has_independent_bits:
            return 0.0
        # Take a longest monomial of the two functions' difference. Whatever the other bits are, the
        # difference is nonzero for some values of that monomial's bits.
        return float(np.sort(np.minimum(self.biases, 1 - self.biases))[:degree].prod())

    def joint_distribution(self, variables: Sequence[int]) -> Floats:
        masses = np.ones(1)
        for bias in self.biases[list(variables)]:
            masses = np.concatenate([masses * (1 - bias), masses * bias])
        return masses

    @property
    def is_uniform(self) -> bool:
        return bool((self.biases == 0.5).all())

    @property
    def has_independent_bits(self) -> bool:
        # A subclass that redefines the distribution may not be a product any more.
        definitions = ["sample", "support", "joint_distribution"]
        return is_up_to_date(self, "has_independent_bits", definitions)


class MarkovChain(CubeMarginal):
    """A distribution of correlated bits: x_0 is a fair coin, and each bit depends on the last.

    Parameters
    ----------
    n : int
    stay : float
        The probability that x_j equals x_(j-1).

    Examples
    --------
    >>> MarkovChain(2, stay=0.75).support()[1].tolist()
    [0.375, 0.125, 0.125, 0.375]
    """

    def __init__(self, n: int, stay: float) -> None:
        super().__init__(n)
        self.stay = number_between("marginal.stay", stay)
        # x_0 and the XORs of neighbouring bits are independent.
        self._changes = Product(n, [0.5] + [1 - self.stay] * (self.n - 1))

    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        changes = self._changes.sample(rows, rng)
        return np.bitwise_xor.accumulate(changes, axis=1, out=changes)

    def means(self) -> Floats:
        return np.full(self.n, 0.5)

    def joint_distribution(self, variables: Sequence[int]) -> Floats:
        differ = (1 - (2 * self.stay - 1) ** np.diff(variables)) / 2
        changes = Product(len(variables), [0.5, *differ]).joint_distribution(range(len(variables)))
        points = np.arange(len(changes))
        masses: Floats = changes[(points ^ (points << 1)) % len(points)]
        return masses

    @property
    def is_uniform(self) -> bool:
        return self._changes.is_uniform


class Explicit(Marginal):
    """A distribution on a given list of points.

    Parameters
    ----------
    points : array-like of 0/1, shape (size, n)
    masses : array-like of shape (size,), optional
        Weights in proportion to the points' probabilities. By default they are equal.

    Examples
    --------
    >>> Explicit([[0, 1], [1, 1]], masses=[3, 1]).means().tolist()
    [0.25, 1.0]
    """

    def __init__(self, points: ArrayLike, masses: ArrayLike | None = None) -> None:
        self.points = as_bits(points, "marginal.points")
        rows, n = self.points.shape
        super().__init__(n)
        given = np.ones(rows) if masses is None else as_array(masses, "marginal.masses", ndim=1)
        if rows == 0 or len(given) != rows:
            raise InputError(f"the marginal has {rows} points and {len(given)} masses")
        try:
            weights = as_weights(given, rows)
        except InputError:
            raise InputError("marginal.masses must be finite, not negative and not all 0") from None
        self.masses: Floats = weights / weights.sum()

    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        return self.points[rng.choice(len(self.points), rows, p=self.masses)]

    def means(self) -> Floats:
        return self.masses @ self.points

    def support(self) -> tuple[Bits, Floats]:
        return read_only(self.points), read_only(self.masses)
