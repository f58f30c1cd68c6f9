"""The scikit-learn protocol, written once for all learners from examples."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from polyreg.cube.bits import Bits, Floats, as_array
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.coding import input_bits, is_signed, label_bits


class BitClassifier(ClassifierMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """A classifier of rows of bits. A subclass fits a merged `Sample` and scores points.

    Inputs are 0/1, bool, or -1/+1 for (-1)^bit. Labels are any two values.
    """

    def check(self, n: int) -> None:
        """Refuse parameters that cannot work on n bits, before any work is done."""

    @abstractmethod
    def _fit(self, sample: Sample) -> None: ...

    @abstractmethod
    def _margins(self, points: Bits) -> Floats:
        """Scores that are at least 0 where the label is 1."""

    def measurements(self) -> dict[str, float]:
        """What a run logs about this fit, besides its errors."""
        return {}

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        array = as_array(X, "X", ndim=2)
        if 0 in array.shape:
            raise InputError("X has no rows" if len(array) == 0 else "X has no columns")
        self.check(array.shape[1])
        signed = is_signed(array)
        classes, labels = label_bits(y)
        sample = Sample.of(input_bits(array, signed), labels, sample_weight)
        earlier = dict(vars(self))
        try:
            validate_data(self, X, skip_check_array=True)  # records the columns' names and number
            self.classes_, self.signed_inputs_ = classes, signed
            self._fit(sample)
        except BaseException:
            self.__dict__ = earlier  # never half of one fit and half of another
            raise
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """Scores that rise towards `classes_[1]`, which is predicted from 0 upwards."""
        check_is_fitted(self, "classes_")
        points = input_bits(X, self.signed_inputs_)
        validate_data(self, X, skip_check_array=True, reset=False)
        return self._margins(points)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        indices = (self.decision_function(X) >= 0).view(np.uint8)
        return self.classes_.take(indices, mode="clip")  # a lone class is always the answer
