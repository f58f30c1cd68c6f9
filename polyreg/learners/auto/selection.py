"""Choosing on held-back examples: how far to run each method, and which methods to keep."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.learners.auto.circuit import Circuit, Method, Stage
from polyreg.learners.auto.examples import Examples

PATIENCE = 3  # stages without progress


@dataclass(frozen=True)
class Trial:
    """A method at its best stage, with the margins that it gave the held-back examples."""

    name: str
    stages: int
    size: float
    margins: Floats


class Validation:
    """Five folds. Each is held back in turn, or only the first where examples are plentiful."""

    def __init__(self, examples: Examples, rng: np.random.Generator) -> None:
        self.examples = examples
        self.held = examples.folds(5, rng)[: int(np.clip(8000 // len(examples), 1, 5))]
        self._places = np.nonzero(self.held)
        self.weights, self.signs = self.held[self._places], examples.signs[self._places[1]]

    def loss(self, margins: Floats) -> float:
        return float(self.weights @ np.logaddexp(0, -self.signs * margins))

    def run(self, name: str, method: Method, rng: np.random.Generator) -> Trial | None:
        circuit = Circuit(self.examples)
        runs = [method(circuit, np.maximum(self.examples.weights - h, 0), rng) for h in self.held]
        best, least = None, np.inf
        for number, stages in enumerate(zip(*runs, strict=False), 1):
            margins = np.array([stage.margins for stage in stages])[self._places]
            if (loss := self.loss(margins)) < least:
                size = float(np.mean([stage.size for stage in stages]))
                best, least = Trial(name, number, size, margins), loss
            elif best and number >= best.stages + PATIENCE:
                break
        return best
