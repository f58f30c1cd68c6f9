"""L1 polynomial regression: Kalai, Klivans, Mansour and Servedio (2008); Ding's Algorithm 1.

A linear program finds the polynomial p with the least mean |p(x) - b| over the examples (x, b),
where b is 0 or 1. The hypothesis is Sign(p(x) - t). A uniformly random t in [0, 1] errs at most
that mean on average, so the best t does too. With a penalty on the coefficients, the examples
needed grow with the logarithm of the number of monomials, and not with that number itself.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import number_between, one_of
from polyreg.cube.basis import Basis, Monomial
from polyreg.cube.bits import Bits, Floats
from polyreg.cube.large_moments import AllMonomials
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.randomness import RandomState, check_random_state, generator
from polyreg.cube.sample import Sample
from polyreg.errors import InputError
from polyreg.learners.common.polynomial import FittedPolynomial, PolynomialClassifier
from polyreg.learners.penalty_selection import MAX_SPLIT, WeightedRows, validated_penalty
from polyreg.learners.thresholds import ERROR_TOLERANCE, best_threshold, symmetric_threshold
from polyreg.problems.examples import MAX_EXAMPLES
from polyreg.solvers.l1 import L1Fit, l1_basis, solve_l1
from polyreg.solvers.penalised_l1 import solve_penalised, unlisted_basis
from polyreg.theory.ding import threshold_draws
from polyreg.theory.sparse import HELD_OUT_SHARE, MIN_TO_HOLD_OUT, theory_penalty

MAX_DRAWS = 10**7
MAX_PENALTY = 1e300


class L1PolynomialClassifier(PolynomialClassifier):
    """Fit the polynomial p of least mean |p(x) - b| on the sample, and predict Sign(p(x) - t).

    Parameters
    ----------
    degree : int, default=2
        p uses every monomial of at most this degree.
    basis : list of tuples of int, optional
        The monomials to use instead, as tuples of column indices. The constant is always added.
    box : bool, default=False
        Keep p in [0, 1] on the sample, as Ding's Algorithm 1 does. This can hurt when the target
        is only approximated by such a polynomial.
    penalty : float, "auto" or "theory", default=0.0
        Add this times the sum of p's |coefficients|, without the constant, to the objective. They
        are those of parities if the basis is closed under subsets, else those of products. A
        penalised fit keeps few terms, and can choose them from 10^10. "auto" chooses the value on
        a fifth of the examples, and then fits them all. "theory" takes the value for which the
        theorem gives error opt + epsilon, which is cautious. From 10,000 examples up, it holds out
        a tenth of them to choose the threshold.
    threshold : {"best", "sampled", "half"}, default="best"
        How t is chosen. "best" has the least sample error of all thresholds, "sampled" has the
        least among ceil(ln(1/delta) / ln(1 + epsilon)) uniform draws, and "half" is 1/2. With
        a penalty, the first two then move by at most 0.001, so that ties go to the commoner label.
    epsilon : float, default=0.1
        For "sampled": the sample error may exceed the objective by a factor 1 + epsilon.
    delta : float, default=0.05
        For "sampled": the probability allowed for every draw to be worse than that.
    random_state : int, Generator, RandomState or None, default=None
        The seed of those draws, and of the held-out examples. None always holds out the same ones.
    independent_repeats : bool or None, default=None
        For "auto" and "theory": whether equal rows, and whole weights, are separate examples rather
        than copies of one. None decides from the rows.

    Attributes
    ----------
    polynomial_ : FittedPolynomial
        p, which approximates 0 for `classes_[0]` and 1 for `classes_[1]`. Call it on X, or
        print it.
    threshold_ : float
        t.
    penalty_ : float
        The penalty that was used.
    objective_ : float
        The weighted mean of |p(x) - b|, plus the penalty term.
    lower_bound_ : float
        A proved lower bound on the objective of every polynomial allowed. It is within 1e-7 of
        `objective_`, or `fit` raises `SolverError`.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> learner = L1PolynomialClassifier(degree=2).fit(X, y)
    >>> learner.polynomial_
    x0 + x1 - 2*x0*x1
    >>> learner.predict([[1, 0]]).tolist()
    [1]

    With a penalty, 1,000 noisy examples are enough to choose among 166,751 monomials:

    >>> rng = np.random.default_rng(0)
    >>> X = rng.integers(2, size=(1000, 100))
    >>> y = X[:, 3] & X[:, 50] & X[:, 99] ^ (rng.random(1000) < 0.05)
    >>> L1PolynomialClassifier(degree=3, penalty="auto").fit(X, y).polynomial_
    x3*x50*x99
    """

    def __init__(
        self,
        degree: int = 2,
        *,
        basis: Iterable[Iterable[int]] | None = None,
        box: bool = False,
        threshold: str = "best",
        epsilon: float = 0.1,
        delta: float = 0.05,
        random_state: RandomState = None,
        penalty: float | str = 0.0,
        independent_repeats: bool | None = None,
    ) -> None:
        self.degree = degree
        self.basis = basis
        self.box = box
        self.threshold = threshold
        self.epsilon = epsilon
        self.delta = delta
        self.random_state = random_state
        self.penalty = penalty
        self.independent_repeats = independent_repeats

    def basis_for(self, n: int, rows: int | None = None) -> Basis:
        """List the monomials that p may use on n bits."""
        return l1_basis(n, self.degree, rows) if self.basis is None else Basis.of(n, self.basis)

    def penalised_basis(self, n: int, rows: int | None = None) -> Basis | AllMonomials:
        """Return the monomials that a penalised fit may use, listed only if the user did so."""
        return unlisted_basis(n, self.degree, rows) if self.basis is None else self.basis_for(n)

    @property
    def max_examples(self) -> int:
        """The most examples that a run may draw. "theory" takes fewer, as it must split them."""
        return MAX_SPLIT if self.penalty == "theory" else MAX_EXAMPLES

    @property
    def draws(self) -> int:
        """The number of thresholds that "sampled" tries."""
        return threshold_draws(
            number_between("epsilon", self.epsilon, 0, np.inf, strictly=True),
            number_between("delta", self.delta, strictly=True),
        )

    def check(self, n: int, rows: int | None = None) -> None:
        one_of("box", self.box, (False, True))
        one_of("threshold", self.threshold, ("half", "sampled", "best"))
        check_random_state(self.random_state)
        if self.draws > MAX_DRAWS:
            raise InputError(f"epsilon = {self.epsilon} asks for over {MAX_DRAWS:,} thresholds")
        if isinstance(self.basis, Iterator):  # it would be empty on its second use
            raise InputError("basis must be a list of monomials, not an iterator")
        if isinstance(self.penalty, str):
            one_of("penalty, unless it is a number,", self.penalty, ("auto", "theory"))
        else:
            number_between("penalty", self.penalty, 0, MAX_PENALTY)
        one_of("independent_repeats", self.independent_repeats, (None, False, True))
        (self.penalised_basis if self.penalty else self.basis_for)(n, rows)

    def memory(self, n: int, rows: int) -> int:
        side = 0 if self.penalty else min(len(self.basis_for(n, rows)), rows)
        return 500 * rows + 24 * side**2  # three square matrices

    def measurements(self) -> dict[str, float]:
        terms = len(self.polynomial_.of_bits.basis)
        return super().measurements() | {
            "objective": self.objective_,
            "gap": self.objective_ - self.lower_bound_,
            "threshold": self.threshold_,
            **({"penalty": self.penalty_, "terms": terms} if self.penalty else {}),
        }

    def _fit_rows(self, points: Bits, labels: Bits, sample_weight: ArrayLike | None) -> None:
        if isinstance(self.penalty, str):
            rows = WeightedRows.of(points, labels, sample_weight, self.independent_repeats)
            values, sample = self._choose_penalty_and_solve(rows)
        else:
            sample = Sample.of(points, labels, sample_weight)
            values = self._solve(sample, float(self.penalty))
        self.threshold_ = self._choose_threshold(values, sample, first_label=int(labels[0]))

    def _choose_penalty_and_solve(self, rows: WeightedRows) -> tuple[Floats, Sample]:
        """Fit p. Return its values on a sample for choosing the threshold, with that sample."""
        sample, m = rows.sample(), rows.examples
        basis = self.penalised_basis(sample.n, len(sample))
        rng = generator(0 if self.random_state is None else self.random_state)
        if self.penalty == "auto":
            penalty, start = validated_penalty(rows, basis, bool(self.box), rng)
            return self._solve(sample, penalty, start), sample
        if m < MIN_TO_HOLD_OUT:
            return self._solve(sample, theory_penalty(len(basis) - 1, m)), sample
        training, held_out = rows.split(HELD_OUT_SHARE, rng)
        self._solve(training, theory_penalty(len(basis) - 1, m - int(HELD_OUT_SHARE * m)))
        return self.polynomial_.of_bits.on(held_out), held_out

    def _solve(self, sample: Sample, penalty: float, start: Iterable[Monomial] = ()) -> Floats:
        """Fit p, and return its values on the sample."""
        if (label := sample.lone_label) is not None:
            # Other exact fits could predict the unseen label at new points.
            basis = Basis.up_to(sample.n, 0) if penalty else self.basis_for(sample.n)
            values = np.full(len(sample), float(label))
            fit = L1Fit(Polynomial.constant(basis, label), values, 0.0, 0.0, 0 * values, 0)
        elif penalty:
            candidates = self.penalised_basis(sample.n, len(sample))
            fit = solve_penalised(sample, candidates, bool(self.box), penalty, start)
        else:
            fit = solve_l1(sample, self.basis_for(sample.n), bool(self.box))
        self.polynomial_ = FittedPolynomial(fit.polynomial, self.coding_)
        self.objective_, self.lower_bound_, self.penalty_ = fit.objective, fit.lower_bound, penalty
        return fit.values

    def _choose_threshold(self, values: Floats, sample: Sample, first_label: int) -> float:
        if self.threshold == "half":
            return 0.5
        is_sampled = self.threshold == "sampled"
        drawn = generator(self.random_state).random(self.draws) if is_sampled else None
        if not self.penalty:  # Algorithm 1 gives ties to the label 1
            return best_threshold(values, sample, drawn)
        lead = sample.ones.sum() - sample.zeros.sum()
        commoner_label = int(lead > 0) if abs(lead) > ERROR_TOLERANCE else first_label
        return symmetric_threshold(values, sample, drawn, commoner_label)
