"""The estimator: try each method on held-back examples, then fit the chosen ones on all."""

from itertools import islice
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from polyreg.concepts.votes import Vote
from polyreg.cube.bits import Bits, Floats, as_array
from polyreg.cube.sample import Sample, as_weights
from polyreg.learners.auto.boosting import boosted
from polyreg.learners.auto.circuit import Circuit
from polyreg.learners.auto.examples import Examples
from polyreg.learners.auto.selection import Validation
from polyreg.learners.base import BitClassifier


class AutoClassifier(BitClassifier):
    """Learn features of the bits and a vote over them. `model_` is a `Vote`."""

    def __init__(self, random_state: int | np.random.Generator | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._unit = _largest_example(len(as_array(X, "X", ndim=2)), sample_weight)
        return super().fit(X, y, sample_weight)

    def _fit(self, sample: Sample) -> None:
        rng = np.random.default_rng(self.random_state)
        examples = Examples.of(sample, self._unit, 2**14, rng)
        trial = examples.n and Validation(examples, rng).run("boosting", boosted, rng)
        if not trial:
            self.model_ = Vote(sample.n, (), (), (), examples.log_odds(examples.weights))
            return
        circuit = Circuit(examples)
        *_, stage = islice(boosted(circuit, examples.weights, rng), trial.stages)
        self.model_ = circuit.vote(sample.n, stage.weights(), float(stage.bias))

    def _margins(self, points: Bits) -> Floats:
        return self.model_.margins(points)


def _largest_example(rows: int, sample_weight: ArrayLike | None) -> float:
    """The greatest share of the weight that one example has. Whole weights count examples."""
    if sample_weight is None:
        return 1 / max(1, rows)
    weights, given = as_weights(sample_weight, rows), np.asarray(sample_weight, np.float64)
    heaviest = weights.max() / weights.sum()
    return float(heaviest / given.max() if (given == np.rint(given)).all() else heaviest)
