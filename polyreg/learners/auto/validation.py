"""Trying methods on held-back examples: how far to run each, and how to mix them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.learners.auto.circuit import Circuit, Method, Stage

FOLDS = 5
TINY = 8  # literals in a model that is taken in at a glance
PATIENCE = 3  # stages without progress
LEAST_GAIN = 1.0  # of log-likelihood, for which a second method is worth its length


@dataclass(frozen=True, eq=False)
class Trial:
    """A method at its best stage."""

    number: int  # of that stage, from 1
    stages: Sequence[Stage]  # one for each fold
    margins: Floats  # of the held-back examples


class Validation:
    """Each fold is held back in turn, or only the first few where examples are plentiful."""

    def __init__(self, circuit: Circuit, rng: np.random.Generator) -> None:
        self.circuit, self.rng, examples = circuit, rng, circuit.examples
        held = examples.folds(FOLDS, rng)[: int(np.clip(6000 // len(examples), 1, FOLDS))]
        self.training = examples.weights - held
        self._places = np.nonzero(held)
        self.weights, self.signs = held[self._places], examples.signs[self._places[1]]

    def loss(self, margins: Floats) -> float:
        return float(self.weights @ np.logaddexp(0, -self.signs * margins))

    def errors(self, margins: Floats) -> float:
        return float(self.weights @ ((margins >= 0) != (self.signs > 0)))

    def trial(self, number: int, stages: Sequence[Stage]) -> Trial:
        return Trial(number, stages, np.array([stage.margins for stage in stages])[self._places])

    def run(self, method: Method) -> Trial | None:
        """The folds advance together until the loss stops falling. None if a fold finds nothing."""
        runs = [method(self.circuit, weights, self.rng) for weights in self.training]
        best = None
        for number, stages in enumerate(zip(*runs, strict=False), 1):
            trial = self.trial(number, stages)
            if best is None or self.loss(trial.margins) <= self.loss(best.margins) + 1e-6:
                best = trial
            elif number >= best.number + PATIENCE:
                break
        self.circuit.forget_sets()
        return best

    def blend(self, trials: dict[str, Trial]) -> tuple[dict[str, float], Floats]:
        """Shares, and the mixed margins. From the best method on, each joins if it helps."""
        first, *others = sorted(trials, key=lambda name: self.loss(trials[name].margins))
        shares, margins = {first: 1.0}, trials[first].margins
        for name in others:
            mixes = {s: (1 - s) * margins + s * trials[name].margins for s in (0.2, 0.35, 0.5)}
            share = min(mixes, key=lambda s: self.loss(mixes[s]))
            if self.loss(mixes[share]) < self.loss(margins) - LEAST_GAIN:
                shares = {other: s * (1 - share) for other, s in shares.items()} | {name: share}
                margins = mixes[share]
        return shares, margins

    def is_as_good(self, simple: Floats, best: Floats, constant: Floats, length: int) -> bool:
        """Whether `simple` answers as `best` does, or comes close in both errors and loss.

        Chance moves the difference of their errors by about the root of their disagreement. A tiny
        model, by its `length` in literals, is allowed that much, and others half.
        """
        disagreement = self.weights @ ((simple >= 0) != (best >= 0))
        if disagreement == 0 and self.errors(simple) < self.errors(constant):
            return True
        noise, gain = np.sqrt(disagreement), max(0, self.loss(constant) - self.loss(best))
        errors, loss = self.errors(simple) - self.errors(best), self.loss(simple) - self.loss(best)
        if length <= TINY and errors < noise and loss <= gain / 5:
            return True
        return bool(errors <= noise / 2 and loss <= min(gain, self.loss(best)) / 10)
