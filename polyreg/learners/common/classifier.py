"""The scikit-learn interface, written once for all learners from examples."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from polyreg.concepts.base import Concept
from polyreg.cube.bits import Bits, Floats
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.common.input_coding import InputCoding, label_bits


class BitClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Base class of the binary classifiers whose inputs are bits.

    A subclass defines `_fit` (or `_fit_rows`) and `_margins`. This class converts the caller's
    inputs and labels to bits and back.

    Attributes
    ----------
    classes_ : ndarray of shape (2,) or (1,)
        The labels seen in `fit`, sorted. The hypothesis calls `classes_[0]` 0 and `classes_[1]` 1.
    n_features_in_ : int
        The number of columns of X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names, if X was a DataFrame that had them.
    """

    # A run is refused if the learner needs uniform inputs or clean labels that the problem lacks.
    needs_uniform = False
    needs_clean_labels = False

    def check(self, n: int, rows: int | None = None) -> None:
        """Raise `InputError` if the parameters cannot work on n bits and `rows` distinct rows."""

    def memory(self, n: int, rows: int) -> int:
        """Estimate the bytes that a fit on so many distinct rows takes, beyond the rows."""
        return 100 * rows

    def _fit(self, sample: Sample) -> None:
        """Fit to a sample whose equal rows are merged and whose weights sum to 1."""
        raise NotImplementedError(f"{type(self).__name__} must define _fit or _fit_rows")

    def _fit_rows(self, points: Bits, labels: Bits, sample_weight: ArrayLike | None) -> None:
        """Fit to the rows as given. Override this if the number of examples matters."""
        self._fit(Sample.of(points, labels, sample_weight))

    @abstractmethod
    def _margins(self, X: ArrayLike) -> Floats:
        """Return a score for each row of the caller's X, at least 0 where the label is 1."""

    def measurements(self) -> dict[str, float]:
        """Return the metrics that a run logs about this fit, besides its errors."""
        return {}

    def as_concept(self) -> Concept | None:
        """Return the hypothesis as a concept that is 1 for `classes_[1]`, or None if there is none.

        Its `variables` are the bits that the hypothesis reads.
        """
        return None

    def set_default_repeats(self, *, independent: bool) -> None:
        """Set `independent_repeats`, if the learner has that parameter and it is still None."""
        if getattr(self, "independent_repeats", False) is None:
            self.set_params(independent_repeats=independent)

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the classifier to labelled examples.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (m, n)
            The inputs, as 0/1, as booleans, or as -1/+1 where -1 stands for the bit 1.
        y : array-like of shape (m,)
            The labels, which may be any two values.
        sample_weight : array-like of shape (m,), optional
            A weight of at least 0 for each row. By default all rows weigh the same.

        Returns
        -------
        self
            The fitted classifier.

        Examples
        --------
        >>> from polyreg import L1PolynomialClassifier
        >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
        >>> L1PolynomialClassifier(degree=2).fit(X, y).score(X, y)
        1.0
        """
        coding = InputCoding.of(X)
        self.check(coding.n)
        classes, labels = label_bits(y)
        points = coding.bits(X)
        if len(labels) != len(points):
            raise InputError(f"X has {len(points)} rows but y has {len(labels)} labels")
        with restored_on_failure(self):
            self.classes_, self.coding_ = classes, coding
            self._fit_rows(points, labels, sample_weight)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Compute a score for each row, which is positive where `classes_[1]` is predicted.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (m, n)
            The inputs, with the same columns and the same coding of bits as in `fit`.

        Returns
        -------
        ndarray of shape (m,)
            The scores. A tie is predicted as `classes_[1]`, so it gets a tiny positive score.

        Examples
        --------
        >>> from polyreg import L1PolynomialClassifier
        >>> learner = L1PolynomialClassifier(degree=1).fit([[0], [1]], ["no", "yes"])
        >>> learner.decision_function([[0], [1]]).round(3).tolist()
        [-0.5, 0.5]
        """
        scores = self._scores(X)
        return np.where(scores == 0, np.finfo(np.float64).eps, scores)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict the label of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or DataFrame of shape (m, n)
            The inputs, with the same columns and the same coding of bits as in `fit`.

        Returns
        -------
        ndarray of shape (m,)
            One of `classes_` for each row.

        Examples
        --------
        >>> from polyreg import L1PolynomialClassifier
        >>> learner = L1PolynomialClassifier(degree=1).fit([[0], [1]], ["no", "yes"])
        >>> learner.predict([[1], [0]]).tolist()
        ['yes', 'no']
        """
        indices = (self._scores(X) >= 0).view(np.uint8)
        return self.classes_.take(indices, mode="clip")  # clip, in case there is only one class

    def _scores(self, X: ArrayLike) -> Floats:
        if not hasattr(self, "coding_"):
            raise NotFittedError(f"call fit before using this {type(self).__name__}")
        return self._margins(X)

    @property
    def n_features_in_(self) -> int:
        return self.coding_.n

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        if self.coding_.columns is None:
            raise AttributeError("X had no column names")
        return np.array(self.coding_.columns, object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        return tags


@contextmanager
def restored_on_failure(learner: object) -> Iterator[None]:
    """Put a learner's attributes back if a fit fails, so that the previous fit stays intact."""
    earlier = dict(vars(learner))
    try:
        yield
    except BaseException:
        learner.__dict__ = earlier
        raise
