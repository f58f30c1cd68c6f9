"""Learning a function whose Fourier weight lies on known sets: O'Donnell's Theorem 5.4.

Estimate the Fourier coefficient of each set by a sample mean, and predict with the sign of the
resulting polynomial. The lecture draws a fresh sample for each estimate. Here one serves all.
"""

from collections.abc import Collection, Iterable
from functools import cached_property

from numpy.typing import ArrayLike

from polyreg.cube.basis import Basis, Monomial
from polyreg.cube.bits import Bits, Floats
from polyreg.cube.moments import Design, fourier_estimates
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.common.polynomial import FittedPolynomial, PolynomialClassifier


class FourierClassifier(PolynomialClassifier):
    """Estimate the Fourier coefficients of given sets, and predict with the sign of the expansion.

    The inputs should be uniformly distributed.

    Parameters
    ----------
    collection : list of tuples of int, default=((),)
        The sets of column indices whose coefficients are estimated. `()` is the constant term.

    Attributes
    ----------
    coefficients_ : dict
        The estimate for each set, as `{tuple of columns: float}`. Labels -1/+1 are expanded as
        given, and other labels as +1 for `classes_[0]` and -1 for `classes_[1]`.
    polynomial_ : FittedPolynomial
        The same expansion, scaled to 0 for `classes_[0]` and 1 for `classes_[1]`, which is
        predicted from 1/2 upwards. Call it on X, or print it. If the sample has only one label,
        it is that constant.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> learner = FourierClassifier([(0,), (0, 1)]).fit(X, y)
    >>> learner.coefficients_
    {(0,): 0.0, (0, 1): 1.0}
    >>> learner.predict(X).tolist()
    [0, 1, 1, 0]
    """

    needs_uniform = True  # on other inputs the parities are not orthogonal
    threshold_ = 0.5

    def __init__(self, collection: Collection[Iterable[int]] = ((),)) -> None:
        self.collection = collection

    def basis_for(self, n: int) -> Basis:
        """Return the sets of the collection, together with the empty set."""
        if not isinstance(self.collection, Collection):
            raise InputError(f"collection must be a list of sets, not {self.collection!r}")
        return Basis.of(n, self.collection)

    @property
    def estimates_constant(self) -> bool:
        """Whether the collection holds the empty set. If not, its coefficient is taken as 0."""
        return any(not tuple(indices) for indices in self.collection)

    def check(self, n: int, rows: int | None = None) -> None:
        self.basis_for(n)

    def measurements(self) -> dict[str, float]:
        estimated = len(self.polynomial_.of_bits.basis) - (not self.estimates_constant)
        return super().measurements() | {"work": estimated}

    @cached_property
    def coefficients_(self) -> dict[Monomial, float]:
        sets = self.polynomial_.of_bits.basis.monomials
        estimates = dict(zip(sets, self._estimates.tolist(), strict=True))
        if not self.estimates_constant:
            del estimates[()]
        return estimates

    def _fit_rows(self, points: Bits, labels: Bits, sample_weight: ArrayLike | None) -> None:
        if sample_weight is None:  # counting bits is faster than merging equal rows
            basis = self.basis_for(points.shape[1])
            if (estimates := fourier_estimates(points, labels, basis)) is not None:
                lone_label = int(labels[0]) if labels.all() or not labels.any() else None
                self._set_polynomial(basis, 0.0 - estimates, lone_label)
                return
        super()._fit_rows(points, labels, sample_weight)

    def _fit(self, sample: Sample) -> None:
        basis = self.basis_for(sample.n)
        estimates = Design(sample.words, basis, parities=True).moments(sample.ones - sample.zeros)
        self._set_polynomial(basis, estimates, sample.lone_label)

    def _set_polynomial(self, basis: Basis, estimates: Floats, lone_label: int | None) -> None:
        """Store the fit. `estimates` code `classes_[0]` as -1 and `classes_[1]` as +1."""
        estimates[0] *= self.estimates_constant
        weights = estimates / 2
        weights[0] += 0.5
        polynomial = Polynomial(basis, weights, parities=True)
        if lone_label is not None:
            polynomial = Polynomial.constant(basis, lone_label)
        self.polynomial_ = FittedPolynomial(polynomial, self.coding_)
        # Unlike -x, 0.0 - x never gives -0.0, which would show in `coefficients_`.
        self._estimates = estimates if self._has_signed_labels(lone_label == 1) else 0.0 - estimates
        self.__dict__.pop("coefficients_", None)  # cached from an earlier fit

    def _has_signed_labels(self, all_ones: bool) -> bool:
        """Tell whether y was -1/+1. Labels that are all 1 count as signs if X was -1/+1."""
        classes = self.classes_.tolist()
        are_signs_of_one_label = all_ones and classes == [0, 1] and self.coding_.signed
        return classes in ([-1, 1], [-1]) or are_signs_of_one_label
