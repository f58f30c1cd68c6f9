"""Circuits of constant depth: layers of AND and OR gates, in turn, over literals."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log, log1p, prod

import numpy as np

from polyreg.checks import whole_number
from polyreg.concepts.base import Concept, ConceptClass
from polyreg.concepts.dnf import DNF, DNFs
from polyreg.cube.bits import Bits
from polyreg.errors import InputError

MAX_LITERALS = 100_000


@dataclass(frozen=True)
class Gate(Concept):
    is_and: bool
    inputs: tuple[Concept, ...]

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(sorted({variable for part in self.inputs for variable in part.variables}))

    def evaluate(self, points: Bits) -> Bits:
        labels = np.full(len(points), self.is_and, np.uint8)
        for part in self.inputs:
            (np.minimum if self.is_and else np.maximum)(labels, part.evaluate(points), out=labels)
        return labels

    def format(self, names: Sequence[str]) -> str:
        word = " and " if self.is_and else " or "
        return word.join(f"({part.format(names)})" for part in self.inputs)


class Circuits(ConceptClass):
    """Formulas of this depth, with ANDs of `width` literals at the bottom.

    With equal fan-ins a random formula is nearly constant. So each inner layer has the fan-in that
    keeps its rarer value at probability about 2^-width, and the top gate the one for about 1/2.
    """

    def __init__(self, depth: int, width: int = 2) -> None:
        self.depth = whole_number("depth", depth, 2, 16)
        self.width = whole_number("width", width, 1, 16)
        self.fan_ins, rare = [], 2.0**-self.width
        for wanted in [2.0**-self.width] * (self.depth - 2) + [0.5]:
            self.fan_ins.append(max(2, round(log(wanted) / log1p(-rare))))
            rare = (1 - rare) ** self.fan_ins[-1]
        self.literals = self.width * prod(self.fan_ins)
        if self.literals > MAX_LITERALS:
            raise InputError(f"depth {depth} and width {width} need over {MAX_LITERALS:,} literals")

    def sample(self, n: int, rng: np.random.Generator) -> Gate | DNF:
        def layer(depth: int) -> Gate | DNF:
            fan_in = self.fan_ins[depth - 2]
            if depth == 2:
                return DNFs(fan_in, self.width).sample(n, rng)
            return Gate(depth % 2 == 1, tuple(layer(depth - 1) for _ in range(fan_in)))

        return layer(self.depth)

    def max_degree(self, n: int) -> int:
        return min(n, self.literals)

    def check(self, n: int) -> None:
        DNFs(1, self.width).check(n)
