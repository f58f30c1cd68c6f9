"""The part of a problem that an adversary looks at."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import MAX_ENUMERATED_BITS, Bits, Floats, Ints, all_points, pack
from polyreg.errors import InputError
from polyreg.problems.problem import SMALL_CUBE_BITS, Problem
from polyreg.problems.tables import tabulate, variables_of

MIN_VIEWED_BITS = 8  # with fewer, one point would take most of the flipped mass, at a low rate


def sees_all_bits(clean: Problem) -> bool:
    """Say whether an adversary looks at the whole support, and not at a few of the bits."""
    marginal = clean.marginal
    is_large_cube = clean.n > SMALL_CUBE_BITS and marginal.has_joint_distribution
    return not is_large_cube and marginal.support_size is not None


def pad_variables(variables: Iterable[int], n: int, rng: np.random.Generator) -> list[int]:
    """Add random variables until there are `MIN_VIEWED_BITS`, or n, and sort them all."""
    chosen = set(variables)
    while len(chosen) < min(n, MIN_VIEWED_BITS):
        chosen.add(int(rng.integers(n)))
    return sorted(chosen)


@dataclass(frozen=True, eq=False)
class View:
    """The marginal distribution of the variables that an adversary looks at.

    `points` has one column for each of `variables`, and `tie_order` lists its rows in the order
    that breaks ties. If `is_table`, the rows are all assignments, in the order of a truth table.
    Otherwise they are the support, on all n bits.
    """

    n: int
    variables: list[int]
    points: Bits
    masses: Floats
    tie_order: Ints
    is_table: bool

    @classmethod
    def of(cls, clean: Problem, needed: Iterable[int], rng: np.random.Generator) -> Self:
        if sees_all_bits(clean) and (population := clean.population) is not None:
            variables, is_table = list(range(clean.n)), False
            points, masses = population.points, population.zeros + population.ones
        else:
            variables, is_table = pad_variables(needed, clean.n, rng), True
            if len(variables) > MAX_ENUMERATED_BITS:
                raise InputError(
                    f"noise: an adversary can follow {MAX_ENUMERATED_BITS} variables, "
                    f"and these concepts read {len(variables):,}"
                )
            points = all_points(len(variables))
            masses = clean.marginal.joint_distribution(variables)
        origin = points[rng.choice(len(points), p=masses)]
        shuffled = (points ^ origin)[:, rng.permutation(len(variables))]
        return cls(clean.n, variables, points, masses, np.lexsort(pack(shuffled).T), is_table)

    def labels(self, concept: Hypothesis) -> Bits:
        """Evaluate a concept that reads only `variables` at each point."""
        if self.is_table:
            return tabulate(concept, self.variables, self.n).astype(np.uint8)
        return np.asarray(concept(self.points), np.uint8)

    def sensitivities(self, concept: Hypothesis) -> Ints:
        """Count, for each point, the neighbours at which the concept has the other label."""
        labels, counts = self.labels(concept), np.zeros(len(self.points), np.int64)
        if self.is_table:
            for bit in range(len(self.variables)):
                counts += labels != labels.reshape(-1, 2, 2**bit)[:, ::-1].ravel()
        else:
            for variable in variables_of(concept, self.n):
                neighbours = self.points.copy()
                neighbours[:, variable] ^= 1
                counts += labels != concept(neighbours)
        return counts

    def flip_rates(self, budget: float, priorities: ArrayLike) -> Floats:
        """Return each point's flip rate, when a mass of `budget` is flipped by priority."""
        ranks = -np.asarray(priorities, np.float64)[self.tie_order]
        order = self.tie_order[np.argsort(ranks, kind="stable")]
        masses, rates = self.masses[order], np.zeros(len(order))
        spent = np.clip(budget - (np.cumsum(masses) - masses), 0, masses)
        rates[order] = spent / np.where(masses > 0, masses, 1)
        return rates
