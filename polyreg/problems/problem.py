"""A learning problem: the distribution D of an input x and its label b.

x is drawn from a marginal. b is the planted concept's label, flipped with a probability that
depends on x. If the marginal's support can be enumerated, every true error is an exact sum, and a
sample of any size is stored as one count for each point and label. At any n, a true error is also
an exact sum if the label and the hypothesis together read few bits.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import number_between, whole_number
from polyreg.concepts.base import ConceptClass, Hypothesis
from polyreg.concepts.trees import Leaf
from polyreg.cube.bits import MAX_ENUMERATED_BITS, Bits, Floats, as_bits
from polyreg.cube.sample import Sample
from polyreg.cube.slices import slices
from polyreg.errors import InputError
from polyreg.problems.estimate import Estimate
from polyreg.problems.examples import Examples, check_sample_size
from polyreg.problems.marginals import Marginal
from polyreg.problems.read_only import read_only, refusing_writes
from polyreg.problems.tables import LabelTable, unchecked, variables_of

TEST_POINTS = 200_000  # for an estimated error, whose 95% interval is then about ±0.003
SMALL_CUBE_BITS = 12  # up to this n, the whole cube is as quick as any few of its bits
LARGE_SUPPORT = 2**16  # a support with more points is not enumerated just to draw a small sample
BATCH_ENTRIES = 2**22  # rows times n, for the points that are labelled at once


@dataclass(frozen=True)
class Flips:
    """The label noise of one problem, as a noise model's `flips` method returns it.

    `mass` and `at_most_half` let a run compute opt without a search. `variables` lets it compute
    opt and true errors exactly where the support cannot be enumerated.

    Parameters
    ----------
    rate_at : callable
        Maps an array of bits of shape (m, n) to the probability that each row's label is flipped,
        as an array of shape (m,) or as one number for all rows. It must not change the array.
    mass : float, optional
        The mean of that probability under the marginal, if it is known.
    at_most_half : bool, default=False
        Whether that probability is known never to exceed 1/2.
    variables : sequence of int, optional
        The bits that `rate_at` reads, besides those of the planted concept. By default it may read
        any bit.

    Examples
    --------
    Flip a fifth of the labels where x_0 = 1, which is half of the time under uniform inputs:

    >>> flips = Flips(lambda points: 0.2 * points[:, 0], mass=0.1, at_most_half=True, variables=[0])
    >>> flips.rate_at(np.uint8([[0, 1], [1, 1]])).tolist()
    [0.0, 0.2]
    """

    rate_at: Callable[[Bits], ArrayLike]
    mass: float | None = None
    at_most_half: bool = False
    variables: Sequence[int] | None = None


NO_FLIPS = Flips(lambda points: 0.0, mass=0.0, at_most_half=True, variables=())


@dataclass(frozen=True)
class Outliers:
    """The malicious noise of one problem, as a noise model's `outliers` method returns it.

    Each example is replaced by an outlier with probability `rate`. Outliers only reach the learner:
    true error and opt are measured without them.

    Parameters
    ----------
    rate : float
        The probability that an example is replaced, at most 1/2.
    marginal : Marginal
        The distribution of an outlier's x.
    label : callable
        Maps an array of bits of shape (m, n) to the labels of those m outliers. It must not change
        the array.

    Examples
    --------
    Replace one example in twenty by the point 111 with the label 0:

    >>> from polyreg.problems.marginals import Explicit
    >>> Outliers(0.05, Explicit([[1, 1, 1]]), lambda X: np.zeros(len(X))).rate
    0.05
    """

    rate: float
    marginal: Marginal
    label: Hypothesis

    def __post_init__(self) -> None:
        number_between("the rate of outliers", self.rate, 0, 0.5)
        if not (isinstance(self.marginal, Marginal) and callable(self.label)):
            raise InputError("Outliers takes a rate, a Marginal, and a function that gives labels")


@dataclass(frozen=True, eq=False)
class Problem:
    """A distribution of labelled examples, and the class that a learner has to compete with.

    Parameters
    ----------
    concept_class : ConceptClass
        opt is the least true error in this class.
    concept : callable
        The planted concept. It maps an array of bits of shape (m, n) to m labels.
    marginal : Marginal
        The distribution of x.
    flips : Flips, optional
        The noise on the labels. By default there is none.
    is_member : bool, default=True
        Whether the planted concept is known to be in the class.
    outliers : Outliers, optional
        The malicious noise in the examples. By default there is none.
    known_opt : float, optional
        opt, if the problem's construction proves its value.

    Examples
    --------
    >>> from polyreg import Juntas
    >>> from polyreg.problems.marginals import Product
    >>> problem = Problem(Juntas(2), lambda X: X[:, 0] & X[:, 1], Product(4))
    >>> problem.true_error(lambda X: X[:, 0], np.random.default_rng(0)).value
    0.25
    """

    concept_class: ConceptClass
    concept: Hypothesis
    marginal: Marginal
    flips: Flips = NO_FLIPS
    is_member: bool = True
    outliers: Outliers | None = None
    known_opt: float | None = None

    def __post_init__(self) -> None:
        if self.outliers and self.outliers.marginal.n != self.n:
            raise InputError(f"the outliers have {self.outliers.marginal.n} bits, but n = {self.n}")

    @property
    def n(self) -> int:
        return self.marginal.n

    def probability_of_one(self, points: Bits) -> Floats:
        """Return Pr[b = 1 | x] for each row."""
        with refusing_writes():
            points = read_only(points)
            rates = np.asarray(self.flips.rate_at(points), np.float64)
            labels = as_bits(unchecked(self.concept)(points), "concept(X)", ndim=1)
        if len(labels) != len(points) or rates.shape not in ((), (1,), labels.shape):
            raise InputError(
                f"{len(points):,} rows got {len(labels):,} labels, and flip rates of the shape "
                f"{rates.shape}; give one for each row"
            )
        if not ((rates >= 0) & (rates <= 1)).all():
            raise InputError("the noise model gave a flip rate outside [0, 1]")
        return np.where(labels, 1 - rates, rates)

    @cached_property
    def population(self) -> Sample | None:
        """The whole distribution, or None if its support is too large to enumerate."""
        support = self.marginal.support()
        if support is None:
            return None
        points, masses = support
        ones = self.probability_of_one(points)
        return Sample.merged(points, masses * (1 - ones), masses * ones)

    @cached_property
    def label_table(self) -> LabelTable | None:
        """The label as a table over the bits that it depends on, if those are known and few."""
        if self.flips.variables is None or not self.marginal.has_joint_distribution:
            return None
        of_noise = (
            whole_number("each of Flips.variables", j, 0, self.n - 1) for j in self.flips.variables
        )
        variables = sorted({*variables_of(self.concept, self.n), *of_noise}) or [0]
        if len(variables) > MAX_ENUMERATED_BITS:
            return None
        return LabelTable.of(self.probability_of_one, variables, self.marginal)

    @property
    def sums_over_few_bits(self) -> bool:
        """Whether `true_error` gains from a hypothesis that says which bits it reads."""
        return self.n > SMALL_CUBE_BITS and self.label_table is not None

    def examples(self, m: int, rng: np.random.Generator) -> Examples:
        """Draw m independent examples, with any outliers among them."""
        replaced = int(rng.binomial(m, self.outliers.rate)) if self.outliers else 0
        honest = self._draw(m - replaced, rng)
        if not (self.outliers and replaced):
            return honest
        source = Problem(self.concept_class, self.outliers.label, self.outliers.marginal)
        outliers = source._draw(replaced, rng)
        return Examples(
            np.concatenate([honest.X, outliers.X]),
            np.concatenate([honest.y, outliers.y]),
            np.concatenate([honest.counts, outliers.counts]),
        )

    def true_error(self, hypothesis: Hypothesis, rng: np.random.Generator) -> Estimate:
        """Return Pr[h(x) != b]: exactly if that is possible, and otherwise by sampling.

        It is exact if the support can be enumerated, or if the hypothesis is a `Concept` that reads
        at most 22 bits together with the label.
        """
        label = self.label_table if self.sums_over_few_bits else None
        if label and (error := label.error(hypothesis)) is not None:
            return Estimate.exactly(error)
        if (population := self.population) is not None:
            return Estimate.exactly(population.error(hypothesis(population.points)))
        mistakes = 0.0
        for rows in slices(TEST_POINTS, 2**25 // self.n):
            points = self.marginal.sample(rows.stop - rows.start, rng)
            ones = self.probability_of_one(points)
            mistakes += np.abs(ones - np.asarray(hypothesis(points))).sum()
        return Estimate.of_mean(float(mistakes) / TEST_POINTS, TEST_POINTS)

    def baseline_error(self, rng: np.random.Generator) -> float:
        """Return the true error of the better constant function."""
        ones = self.true_error(Leaf(0), rng).value
        return min(ones, 1 - ones)

    def _draw(self, m: int, rng: np.random.Generator) -> Examples:
        """Draw m examples without outliers, as counts on the support or else as rows."""
        is_sparse = (self._support_size or 0) > max(LARGE_SUPPORT, 8 * m)
        if is_sparse or (population := self.population) is None:
            check_sample_size(m, self.n)
            points, is_one = self.marginal.sample(m, rng), np.empty(m, bool)
            for rows in slices(m, BATCH_ENTRIES // self.n):
                ones = self.probability_of_one(points[rows])
                is_one[rows] = rng.random(len(ones)) < ones
            return Examples(points, is_one.view(np.uint8), np.broadcast_to(np.int64(1), m))
        masses = np.concatenate([population.zeros, population.ones])
        # NumPy puts the mass lost to rounding in the last cell, so leave out the impossible cells.
        possible = np.flatnonzero(masses)
        counts = rng.multinomial(m, masses[possible])
        labels, cells = np.divmod(possible[counts > 0], len(population))
        return Examples(population.points[cells], labels.astype(np.uint8), counts[counts > 0])

    @cached_property
    def _support_size(self) -> int | None:
        return self.marginal.support_size
