"""The base classes of all concepts and all concept classes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from math import inf

import numpy as np
from numpy.typing import ArrayLike

from polyreg.cube.bits import Bits, as_bits
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.search.budget import Budget
from polyreg.search.optimum import Optimum

Hypothesis = Callable[[Bits], ArrayLike]  # any function from m rows of bits to m values


class Concept(ABC):
    """A function from {0,1}^n to {0,1}.

    A subclass defines `variables`, `evaluate` and `format`. The concept can then be called on an
    array, which it checks, and printed.

    Attributes
    ----------
    variables : tuple of int
        The indices of the bits that the concept reads.

    Examples
    --------
    >>> class SecondBit(Concept):
    ...     variables = (1,)
    ...
    ...     def evaluate(self, points):
    ...         return points[:, 1]
    ...
    ...     def format(self, names):
    ...         return names[1]
    >>> print(SecondBit(), SecondBit()([[0, 1], [1, 0]]))
    x1 [1 0]
    """

    @property
    @abstractmethod
    def variables(self) -> tuple[int, ...]:
        """The indices of the bits that the concept reads."""

    @abstractmethod
    def evaluate(self, points: Bits) -> Bits:
        """Label points without checking them.

        Parameters
        ----------
        points : ndarray of uint8, shape (m, n)

        Returns
        -------
        ndarray of uint8, shape (m,)
        """

    @abstractmethod
    def format(self, names: Sequence[str]) -> str:
        """Write the concept as text.

        Parameters
        ----------
        names : sequence of str
            `names[j]` stands for bit j.

        Returns
        -------
        str
        """

    def __call__(self, X: ArrayLike) -> Bits:
        """Check the rows of `X`, and label them.

        Parameters
        ----------
        X : array-like of 0/1 or bool, shape (m, n)

        Returns
        -------
        ndarray of uint8, shape (m,)
        """
        points = as_bits(X)
        if points.shape[1] < self._bits_needed:
            raise InputError(
                f"the concept reads x{self._bits_needed - 1}, but X has {points.shape[1]} columns"
            )
        return self.evaluate(points)

    def __str__(self) -> str:
        return self.format([f"x{j}" for j in range(self._bits_needed)])

    @property
    def _bits_needed(self) -> int:
        return max(self.variables, default=-1) + 1


class ConceptClass(ABC):
    """A set of concepts for each number of bits n.

    A subclass defines `sample`, and may override `max_degree`, `check` and `search`.

    Attributes
    ----------
    closed_under_restriction : bool
        Whether the class on any k of the bits is what remains of the class on all n bits when the
        others are fixed to constants. If so, `search` may be run on just the bits that the label
        depends on. The default is False.

    Examples
    --------
    >>> from polyreg.concepts.dnf import DNF
    >>> class Dictators(ConceptClass):
    ...     def sample(self, n, rng):
    ...         literal = int(rng.integers(n)), 1
    ...         return DNF(((literal,),))
    >>> print(Dictators().sample(5, np.random.default_rng(0)))
    (x4)
    """

    closed_under_restriction = False

    @abstractmethod
    def sample(self, n: int, rng: np.random.Generator) -> Concept:
        """Draw a random concept of the class.

        Parameters
        ----------
        n : int
            The number of input bits.
        rng : numpy.random.Generator

        Returns
        -------
        Concept
        """

    def max_degree(self, n: int) -> int:
        """Bound the degree of the class's concepts as real polynomials.

        Parameters
        ----------
        n : int
            The number of input bits.

        Returns
        -------
        int
            No concept of the class has a higher degree. The default is n.
        """
        return n

    def check(self, n: int) -> None:  # noqa: B027 (most classes accept every n)
        """Raise `InputError` if `sample` cannot draw a concept on n bits.

        Parameters
        ----------
        n : int
            The number of input bits.
        """

    def optimum(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        time_limit: float | None = None,
    ) -> Optimum[Concept]:
        """Find the concept of the class with the least weighted error rate on the examples.

        Parameters
        ----------
        X : array-like of 0/1 or bool, shape (m, n)
        y : array-like of 0/1 or bool, shape (m,)
        sample_weight : array-like of shape (m,), optional
            Weights that are not negative. By default all rows weigh the same.
        time_limit : float, optional
            Seconds on the clock, after which the search returns the best concept so far. Without
            a limit, a search that is too large raises `InputError`. The limit is kept to within a
            second if X has up to about 200 million entries, except that a class's first search on
            a machine compiles its loops, which takes a few seconds.

        Returns
        -------
        Optimum
            `concept` has the error rate `upper`, and no concept of the class errs less than
            `lower`. `is_exact` says whether the two are equal.

        Examples
        --------
        >>> from polyreg import DNFs
        >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
        >>> best = DNFs(1).optimum(X, y, sample_weight=[2, 3, 1, 2])
        >>> print(best.concept, best.upper, best.is_exact)
        (not x0 and x1) 0.125 True
        """
        budget = Budget(time_limit, wall_clock=True)
        return self.search(Sample.of(X, y, sample_weight), budget)

    def optimum_on(
        self, sample: Sample, time_limit: float | Budget | None = None
    ) -> Optimum[Concept]:
        """Find the best concept of the class, as `optimum` does, on a merged sample.

        Parameters
        ----------
        sample : Sample
            Examples with equal rows merged, or a whole distribution.
        time_limit : float or Budget, optional
            Seconds on the clock, or a `Budget` of counted work. With the latter, the answer does
            not depend on the machine.

        Returns
        -------
        Optimum

        Examples
        --------
        >>> from polyreg import Juntas
        >>> Juntas(1).optimum_on(Sample.of([[0], [1], [1], [1]], [0, 1, 1, 0]), Budget(5)).upper
        0.25
        """
        if not isinstance(time_limit, Budget):
            time_limit = Budget(time_limit, wall_clock=True)
        return self.search(sample, time_limit)

    def search(self, sample: Sample, budget: Budget, known_error: float = inf) -> Optimum[Concept]:
        """Run the class's search. A class without one gives the Bayes error and a drawn concept.

        Parameters
        ----------
        sample : Sample
        budget : Budget
        known_error : float, optional
            The error of a member of the class that the caller already has. The search may skip
            every concept that does not beat it.

        Returns
        -------
        Optimum
        """
        member = self.sample(sample.n, np.random.default_rng(0))
        return Optimum(sample.bayes_error, sample.error(member(sample.points)), member)
