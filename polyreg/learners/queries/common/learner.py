"""The base classes of the learners from membership queries."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from polyreg.checks import number_between
from polyreg.concepts.base import Concept, Hypothesis
from polyreg.cube.bits import Bits, Floats, Words, as_bits, pack
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.randomness import RandomState, generator
from polyreg.errors import InputError
from polyreg.learners.common.classifier import restored_on_failure
from polyreg.learners.common.hypothesis import thresholded
from polyreg.learners.queries.common.signals import coefficients_of, evaluate
from polyreg.learners.thresholds import margins
from polyreg.problems.oracles import Oracle


class QueryLearner(BaseEstimator, ABC):  # type: ignore[misc]
    """Base class of the learners that may ask for the target's value at any point.

    The goal is a small error on uniformly random inputs.

    Attributes
    ----------
    queries_, examples_ : int
        The numbers of membership queries and of random examples that the fit used.
    n_features_in_ : int
        The number of input bits.
    """

    delta: float
    random_state: RandomState

    needs_uniform = True
    needs_clean_labels = False

    def check(self, n: int) -> None:
        """Raise `InputError` if the parameters cannot work on n bits."""
        number_between("delta", self.delta, strictly=True)

    @abstractmethod
    def _fit(self, oracle: Oracle, rng: np.random.Generator) -> None:
        """Learn the function, and store the hypothesis."""

    @abstractmethod
    def _labels(self, points: Bits) -> Bits:
        """Evaluate the hypothesis at points that have been checked."""

    def fit_oracle(self, f: Hypothesis, n: int) -> Self:
        """Learn a function by querying it.

        Parameters
        ----------
        f : callable
            Maps a uint8 array of shape (q, n) to q values of 0/1. It must give the same answer
            whenever it is asked the same point.
        n : int
            The number of input bits, at most 1,000,000.

        Returns
        -------
        self
            The fitted learner.

        Examples
        --------
        >>> from polyreg import QueryJunta
        >>> learner = QueryJunta(k=2, random_state=0)
        >>> learner.fit_oracle(lambda X: X[:, 3] & X[:, 70], n=100).model_.variables
        (3, 70)
        """
        oracle = Oracle(f, n)
        self.check(oracle.n)
        with restored_on_failure(self):
            self._fit(oracle, generator(self.random_state))
        self.n_features_in_ = oracle.n
        self.queries_, self.examples_ = oracle.queries, oracle.examples
        return self

    def predict(self, X: ArrayLike) -> Bits:
        """Predict the label of each row, without further queries.

        Parameters
        ----------
        X : array-like of shape (m, n)
            The inputs, as 0/1 or booleans.

        Returns
        -------
        ndarray of shape (m,)
            The labels, 0 or 1.

        Examples
        --------
        >>> from polyreg import QueryJunta
        >>> learner = QueryJunta(k=1, random_state=0).fit_oracle(lambda X: X[:, 2], n=3)
        >>> learner.predict([[0, 0, 1], [1, 1, 0]]).tolist()
        [1, 0]
        """
        if not hasattr(self, "n_features_in_"):
            raise NotFittedError(f"call fit_oracle before using this {type(self).__name__}")
        points = as_bits(X)
        if points.shape[1] != self.n_features_in_:
            raise InputError(f"X has {points.shape[1]:,} columns, but n = {self.n_features_in_:,}")
        return self._labels(points)

    def measurements(self) -> dict[str, float]:
        """Return the metrics that a run logs about this fit, besides its errors."""
        return {"queries": self.queries_, "examples": self.examples_}

    def as_concept(self) -> Concept | None:
        """Return the hypothesis as a concept, whose `variables` are the bits that it reads."""
        return None


class SparseSignLearner(QueryLearner):
    """A query learner that predicts with the sign of a sparse sum of parities.

    Attributes
    ----------
    coefficients_ : dict
        The hypothesis is the sign of this sum of parities, `{tuple of variables: coefficient}`.
        Like (-1)^f, it is positive where the label is 0.
    """

    def _set_polynomial(self, polynomial: Polynomial) -> None:
        self._polynomial = polynomial
        self.coefficients_ = {S: c for S, c in coefficients_of(polynomial).items() if c}

    def _labels(self, points: Bits) -> Bits:
        return sign_labels(self._polynomial, pack(points))

    def as_concept(self) -> Concept | None:
        return thresholded(self._polynomial, _label_of_sign)

    def measurements(self) -> dict[str, float]:
        sizes = {"coefficients": len(self.coefficients_), "degree": self._polynomial.basis.degree}
        return super().measurements() | sizes


def sign_labels(polynomial: Polynomial, words: Words) -> Bits:
    """Return the label 0 where the sum of parities is positive, and 1 elsewhere."""
    return _label_of_sign(evaluate(polynomial, words))


def _label_of_sign(values: Floats) -> Bits:
    return (margins(values, 0) <= 0).view(np.uint8)
