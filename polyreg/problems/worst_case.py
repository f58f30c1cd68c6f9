"""An adversary that searches over the marginal and the labels together, against a given learner.

A candidate is a distribution on the points of a small cube and their labels, under which the
planted concept errs exactly `rate`. Its score is the true error of the learner, fitted on a sample.
The search draws many random candidates, and then makes random changes to the best ones. This is a
local search, so it may miss the worst distribution.

Many learners return the planted concept itself on most candidates, and no small change moves them.
So the search keeps only the best candidate for each set of points at which the learner departs from
that concept. The number of these that it works on shrinks to one as it goes on.

The search tends to add mass to the learner's mistakes until a sample corrects them half of the
time. So the last leader is not always the best: it is compared with earlier ones on fresh samples.
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from polyreg.checks import number_between, whole_number
from polyreg.concepts.base import ConceptClass, Hypothesis
from polyreg.cube.bits import Bits, Floats, all_points, table_indices
from polyreg.problems.examples import MAX_EXAMPLES, Examples
from polyreg.problems.instance import Instance
from polyreg.problems.marginals import Explicit, Product
from polyreg.problems.problem import Flips, Problem

Fit = Callable[[Examples, np.random.Generator], Hypothesis]

MAX_BITS = 12
RANDOM_SHARE = 0.2  # of the steps, for the random candidates
MAX_KEPT = 128
SAMPLES = 3  # a change must do better on so many samples, so that luck is seldom kept
FINALISTS = 16  # the leaders at evenly spaced steps
FINAL_SAMPLES = 12  # fresh samples on which each of them is scored at the end


class WorstCase(Product, Instance):
    """A search for the distribution on which a learner errs most, while a concept errs `rate`.

    As a marginal it stands for the cube that is searched. `problem` has the marginal that it found.

    Parameters
    ----------
    n : int
        The number of bits, at most 12. The search does best on a few.
    fit : callable
        `fit(examples, rng)` fits the learner under attack, and returns its hypothesis.
    rate : float
        The error of the planted concept, at most 1/2. opt may be less.
    steps : int, default=4000
        The number of distributions to try.
    examples : int, default=100000
        The size of the samples that the learner is fitted on.

    Examples
    --------
    >>> from polyreg import Juntas, LeastSquaresClassifier
    >>> def fit(examples, rng):
    ...     learner = LeastSquaresClassifier(1, threshold="half")
    ...     return learner.fit(examples.X, examples.y, examples.counts).predict
    >>> rng = np.random.default_rng(0)
    >>> problem = WorstCase(3, fit, rate=0.2, steps=300).problem(Juntas(1), rng)
    >>> problem.true_error(fit(problem.examples(10**6, rng), rng), rng).value > 0.2
    True
    """

    def __init__(
        self, n: int, fit: Fit, rate: float, steps: int = 4000, examples: int = 100_000
    ) -> None:
        super().__init__(whole_number("n", n, 1, MAX_BITS))
        self.fit, self.rate = fit, number_between("marginal.rate", rate, 0, 0.5)
        self.steps = whole_number("marginal.steps", steps, 1, 10**6)
        self.examples = whole_number("marginal.examples", examples, 1, MAX_EXAMPLES)

    @property
    def is_uniform(self) -> bool:
        return False

    def problem(self, concept_class: ConceptClass, rng: np.random.Generator) -> Problem:
        concept, points = concept_class.sample(self.n, rng), all_points(self.n)
        kept, flipped = _Search(self, points, np.asarray(concept(points), np.uint8), rng).run()
        masses = kept + flipped
        rates = flipped / np.where(masses > 0, masses, 1)
        flips = Flips(lambda X: rates[table_indices(X)], mass=self.rate)
        return Problem(concept_class, concept, Explicit(points, masses), flips)


class _Candidate(NamedTuple):
    """A distribution, and the learner's true error on it.

    Row 0 of each array is for the concept's label at each point, and row 1 for the other label.
    """

    score: float
    masses: Floats
    is_wrong: NDArray[np.bool_]  # where the learner's hypothesis errs
    departures: bytes  # the points of the support at which it differs from the concept


@dataclass(frozen=True)
class _Search:
    settings: WorstCase
    points: Bits
    labels: Bits  # of the planted concept
    rng: np.random.Generator

    def run(self) -> Floats:
        """Return the masses of the best candidate found."""
        steps, kept, finalists = self.settings.steps, list[_Candidate](), list[Floats]()
        for step in range(steps):
            if step <= RANDOM_SHARE * steps:
                weights, size = self._random_weights(), MAX_KEPT
            else:
                weights = self._mutate(kept[self.rng.integers(len(kept))])
                size = round(MAX_KEPT ** ((1 - step / steps) / (1 - RANDOM_SHARE)))
            kept = self._insert(weights, kept, size)
            if (steps - 1 - step) % ceil(steps / FINALISTS) == 0:
                finalists.append(kept[0].masses)
        return max(finalists, key=self._mean_score)

    def _insert(self, weights: Floats, kept: list[_Candidate], size: int) -> list[_Candidate]:
        """Return the `size` best candidates, best first, after trying one with these weights.

        Its score is its lowest on `SAMPLES` samples. Sampling stops once it is too low to be kept.
        """
        lowest, updated = None, kept
        for _ in range(SAMPLES):
            tried = self._evaluate(weights)
            lowest = tried if lowest is None or tried.score < lowest.score else lowest
            ranked = sorted([lowest, *kept], key=lambda each: -each.score)
            best_of_each = {each.departures: each for each in reversed(ranked)}
            updated = [each for each in ranked if best_of_each[each.departures] is each][:size]
            if not any(each is lowest for each in updated):
                break
        return updated

    def _mean_score(self, weights: Floats) -> float:
        return sum(self._evaluate(weights).score for _ in range(FINAL_SAMPLES)) / FINAL_SAMPLES

    def _evaluate(self, weights: Floats) -> _Candidate:
        """Scale the weights so that the concept errs `rate`, and fit the learner on a sample."""
        rate, weights = self.settings.rate, weights + (weights.sum(axis=1, keepdims=True) == 0)
        masses = weights / weights.sum(axis=1, keepdims=True) * np.array([[1 - rate], [rate]])
        counts = self.rng.multinomial(self.settings.examples, masses.ravel()).reshape(2, -1)
        is_flipped, rows = np.nonzero(counts)
        labels = self.labels[rows] ^ is_flipped.astype(np.uint8)
        hypothesis = self.settings.fit(
            Examples(self.points[rows], labels, counts[is_flipped, rows]), self.rng
        )
        disagrees = np.asarray(hypothesis(self.points)) != self.labels
        is_wrong = np.array([disagrees, ~disagrees])
        departures = (disagrees & masses.any(axis=0)).tobytes()
        return _Candidate(round(float(masses[is_wrong].sum()), 12), masses, is_wrong, departures)

    def _random_weights(self) -> Floats:
        """Draw log-normal weights on a few labelled points, and make one point heavy.

        If the concept and the learner both get that point right, it lowers their errors in the same
        ratio. So the rest may be much noisier than `rate`, which is where learners go wrong.
        """
        rng, size, rate = self.rng, len(self.points), self.settings.rate
        used = rng.choice(size, rng.integers(min(size, self.settings.n + 1), size + 1), False)
        is_flipped = rng.random(len(used)) < rng.uniform(rate, 0.5)
        weights = np.zeros((2, size))
        weights[is_flipped.astype(int), used] = rng.lognormal(0, rng.uniform(0, 1), len(used))
        kept, flipped = weights.sum(axis=1)
        weights[0, rng.integers(size)] += max(0, flipped * (1 - rate) / (rate or 1) - kept)
        return weights

    def _mutate(self, candidate: _Candidate) -> Floats:
        """Make one random change, of a random size."""
        rng, weights, is_wrong = self.rng, candidate.masses.flatten(), candidate.is_wrong.ravel()
        size, kind = 10 ** rng.uniform(-1.7, 0), rng.integers(4)
        if kind == 0:  # perturb all the weights
            weights *= rng.lognormal(0, size, len(weights))
        elif kind == 1:  # the same, in favour of the learner's mistakes
            weights *= rng.lognormal(size * is_wrong, size / 2)
        elif kind == 2:  # add weight to one mistake
            weights[rng.choice(np.flatnonzero(is_wrong))] += size / 10
        else:  # move some or all of a point's weight to a neighbour
            source = rng.choice(len(weights), p=weights)
            moved = weights[source] * rng.choice([size, 1])
            weights[source] -= moved
            weights[source ^ (1 << rng.integers(self.settings.n))] += moved
        return weights.reshape(2, -1)
