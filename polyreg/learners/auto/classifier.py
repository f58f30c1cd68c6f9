"""The estimator: try each method on held-back examples, then fit the chosen ones on all."""

from copy import deepcopy

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from polyreg.checks import whole_number
from polyreg.cube.bits import Bits, Floats
from polyreg.cube.sample import Sample, as_weights
from polyreg.learners.auto.examples import Examples
from polyreg.learners.auto.selection import Selection
from polyreg.learners.base import BitClassifier

MAX_ROWS = 50_000  # distinct ones; of more, a random part is used
REFITS = 2  # at most, with the rows outside that part that were got wrong


class AutoClassifier(BitClassifier):
    """Learn features of the bits and a vote over them, choosing the method on held-back examples.

    Whole numbers in `sample_weight` count examples. Other weights only say how much a row matters.

    Attributes
    ----------
    model_ : a `Vote`, which is 1 for `classes_[1]`. `model_.format(names)` is its text.
    shares_ : each chosen method's share of the vote.
    """

    def __init__(self, random_state: int | np.random.Generator | None = None) -> None:
        self.random_state = random_state

    def check(self, n: int, rows: int | None = None) -> None:
        if not isinstance(self.random_state, np.random.Generator | None):
            whole_number("random_state", self.random_state)

    def _fit_rows(self, points: Bits, labels: Bits, sample_weight: ArrayLike | None) -> None:
        self._unit = _largest_example(len(points), sample_weight)  # a `Sample` has only shares
        super()._fit_rows(points, labels, sample_weight)

    def _fit(self, sample: Sample) -> None:
        """A part of a long table may lack its few telling rows. Those that prove wrong join it."""
        rng, masses = (
            np.random.default_rng(self.random_state),
            np.array([sample.zeros, sample.ones]),
        )
        is_long = np.count_nonzero(masses) > MAX_ROWS
        hard, least_error = np.zeros(masses.shape, bool), np.inf
        for draws in [rng, *(deepcopy(rng) for _ in range(REFITS))]:  # each draws the same part
            examples = Examples.of(sample, self._unit, MAX_ROWS, draws, hard)
            with threadpool_limits(1):  # sums in one order, so that a seed fixes the model
                model, shares = Selection(examples, draws).model(sample.n)
            wrong = (masses > 0) & (model.evaluate(sample.points) != [[0], [1]])
            error = masses[wrong].sum()
            if error < least_error:
                self.model_, self.shares_ = model, shares
            is_promising = model.rule or error < 0.9 * least_error
            if not (is_long and is_promising and 0 < (wrong & ~hard).sum() < MAX_ROWS / 10):
                break
            hard, least_error = hard | wrong, min(error, least_error)

    def measurements(self) -> dict[str, float]:
        return {"features": len(self.model_.literals), "literals": self.model_.size}

    def _margins(self, points: Bits) -> Floats:
        return self.model_.margins(points)


def _largest_example(rows: int, sample_weight: ArrayLike | None) -> float:
    """The greatest share of the weight that one example has. Whole weights count examples."""
    if sample_weight is None:
        return 1 / rows
    weights, given = as_weights(sample_weight, rows), np.asarray(sample_weight, np.float64)
    heaviest = weights.max() / weights.sum()
    return float(heaviest / given.max() if (given == np.rint(given)).all() else heaviest)
