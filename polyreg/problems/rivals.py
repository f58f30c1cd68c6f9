"""Rivals: other concepts of the class, which an adversary can pass off as the planted one."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from polyreg.concepts.base import Concept, Hypothesis
from polyreg.cube.bits import Bits
from polyreg.errors import InputError
from polyreg.problems.opt import is_closed_under_restriction
from polyreg.problems.problem import Problem
from polyreg.problems.tables import unchecked, variables_of
from polyreg.problems.view import pad_variables, sees_all_bits

TEST_POINTS = 2_000  # to estimate the distance between two concepts


class Rival(NamedTuple):
    """A concept, and the estimated probability that it disagrees with the planted one."""

    concept: Hypothesis
    distance: float


@dataclass(frozen=True)
class _Placed(Concept):
    """A concept on k bits, applied to the bits at k positions of a longer input."""

    concept: Concept
    positions: list[int]

    @property
    def variables(self) -> tuple[int, ...]:
        return tuple(self.positions[j] for j in variables_of(self.concept, len(self.positions)))

    def evaluate(self, points: Bits) -> Bits:
        return self.concept(points[:, self.positions])

    def format(self, names: Sequence[str]) -> str:
        return self.concept.format([names[j] for j in self.positions])


def draw_rivals(clean: Problem, draws: int, rng: np.random.Generator) -> Iterator[Rival]:
    """Draw random concepts of the class, on the bits that an adversary looks at if it allows."""
    points = clean.marginal.sample(min(TEST_POINTS, 2**27 // clean.n), rng)
    labels, positions = clean.concept(points), _positions(clean, rng)
    for _ in range(draws):
        rival = clean.concept_class.sample(len(positions) if positions else clean.n, rng)
        if positions:
            rival = _Placed(rival, positions)
        yield Rival(rival, float(np.mean(unchecked(rival)(points) != labels)))


def _positions(clean: Problem, rng: np.random.Generator) -> list[int] | None:
    """Choose a few bits to draw rivals on, or return None if they must be drawn on all n."""
    if not sees_all_bits(clean) and is_closed_under_restriction(clean.concept_class):
        positions = pad_variables(variables_of(clean.concept, clean.n), clean.n, rng)
        with suppress(InputError):  # terms may be wider than that, for example
            clean.concept_class.check(len(positions))
            return positions
    return None
