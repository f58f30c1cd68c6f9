"""Least-squares polynomial regression, the usual alternative to L1 regression.

If the basis spans a class of Boolean polynomials whose best member errs opt on the sample, least
squares errs at most 2 opt there. L1 regression errs at most opt, and no choice of threshold lets
least squares match that. The claim beyond/least_squares measures the difference.
"""

from polyreg.checks import one_of
from polyreg.cube.basis import Basis
from polyreg.cube.moments import Design
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.learners.common.polynomial import FittedPolynomial, PolynomialClassifier
from polyreg.learners.thresholds import best_threshold
from polyreg.solvers.l1 import l1_basis
from polyreg.solvers.regression.normal_equations import NormalEquations
from polyreg.solvers.regression.spaces import blas_limit, space_of


class LeastSquaresClassifier(PolynomialClassifier):
    """Fit the polynomial p of least mean (p(x) - b)^2 on the sample, and predict Sign(p(x) - t).

    Parameters
    ----------
    degree : int, default=2
        p uses every monomial of at most this degree.
    threshold : {"best", "half"}, default="best"
        How t is chosen. "best" has the least sample error of all thresholds, and "half" is 1/2.

    Attributes
    ----------
    polynomial_ : FittedPolynomial
        p. Among equally good fits, it is the one for which p - 1/2 has Fourier coefficients of
        least norm. If the sample has only one label, it is that constant.
    threshold_ : float
        t.
    objective_ : float
        The weighted mean of (p(x) - b)^2.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    >>> learner = LeastSquaresClassifier(degree=1).fit(X, y)
    >>> learner.polynomial_
    -0.25 + 0.5*x0 + 0.5*x1
    >>> learner.predict(X).tolist()
    [0, 0, 0, 1]
    """

    def __init__(self, degree: int = 2, *, threshold: str = "best") -> None:
        self.degree = degree
        self.threshold = threshold

    def check(self, n: int, rows: int | None = None) -> None:
        one_of("threshold", self.threshold, ("half", "best"))
        l1_basis(n, self.degree, rows)

    def measurements(self) -> dict[str, float]:
        return super().measurements() | {"objective": self.objective_, "threshold": self.threshold_}

    def _fit(self, sample: Sample) -> None:
        basis = l1_basis(sample.n, self.degree, len(sample))
        with blas_limit(len(sample), len(basis)):
            polynomial = _least_squares(sample, basis)
            values = polynomial.on(sample)
            self.objective_ = float(sample.zeros @ values**2 + sample.ones @ (values - 1) ** 2)
        self.polynomial_ = FittedPolynomial(polynomial, self.coding_)
        self.threshold_ = best_threshold(values, sample) if self.threshold == "best" else 0.5


def _least_squares(sample: Sample, basis: Basis) -> Polynomial:
    """Solve the normal equations for p - 1/2, which treats the two labels symmetrically."""
    if sample.lone_label is not None:
        return Polynomial.constant(basis, sample.lone_label)
    space = space_of(Design(sample.words, basis, parities=True))
    equations = NormalEquations(space.matrix, space.rank, allow_qr=True)
    equations.factor(sample.zeros + sample.ones)
    coordinates, _ = equations.solve((sample.ones - sample.zeros) / 2)
    coefficients = space.shortest_coefficients(coordinates).copy()
    coefficients[0] += 0.5
    return Polynomial(basis, coefficients, parities=True)
