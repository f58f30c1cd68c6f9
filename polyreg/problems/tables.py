"""Functions on n bits that read only k of them, as tables of 2^k values.

As in a truth table, entry i is the value where `x[variables[j]]` equals bit j of i, for every j.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from polyreg.concepts.base import Concept, Hypothesis
from polyreg.cube.bits import MAX_ENUMERATED_BITS, Floats, all_points, table_indices
from polyreg.cube.sample import Sample
from polyreg.cube.slices import slices
from polyreg.errors import InputError
from polyreg.problems.marginals import Marginal
from polyreg.search.optimum import ROUNDING

BATCH_ENTRIES = 2**26  # rows times n, for one call of a function
SPOT_CHECKS = 500  # random points at which a label must match its table


def variables_of(function: Hypothesis, n: int) -> Sequence[int]:
    """Return the bits that a concept reads. A plain function may read all n."""
    return function.variables if isinstance(function, Concept) else range(n)


def unchecked(function: Hypothesis) -> Hypothesis:
    """Skip a concept's check of its input, which would read all n bits of every point."""
    return function.evaluate if isinstance(function, Concept) else function


def tabulate(function: Hypothesis, variables: Sequence[int], n: int) -> Floats:
    """Evaluate a function at every assignment to `variables`, with the other bits set to 0."""
    assignments = all_points(len(variables))
    table = np.empty(len(assignments))
    # Stored by columns, the bits that stay 0 cost no time unless the function reads them.
    points = np.zeros((min(len(table), BATCH_ENTRIES // n), n), np.uint8, order="F")
    for rows in slices(len(table), len(points)):
        batch = points[: rows.stop - rows.start]
        batch[:, list(variables)] = assignments[rows]
        table[rows] = unchecked(function)(batch)
    return table


@dataclass(frozen=True, eq=False)
class LabelTable:
    """A label that depends on few bits. `ones` is the table of Pr[b = 1 | x] over `variables`."""

    variables: list[int]
    ones: Floats
    marginal: Marginal

    @classmethod
    def of(cls, probability_of_one: Hypothesis, variables: list[int], marginal: Marginal) -> Self:
        """Tabulate the label, and test at random points that it reads no other bit."""
        ones = tabulate(probability_of_one, variables, marginal.n)
        rows = min(SPOT_CHECKS, BATCH_ENTRIES // marginal.n)
        points = marginal.sample(rows, np.random.default_rng(0))
        listed = ones[table_indices(points[:, variables])]
        if np.abs(listed - np.asarray(probability_of_one(points))).max() > ROUNDING:
            raise InputError(
                "the label depends on a bit that is in neither the concept's `variables` nor those "
                "of the noise model's Flips"
            )
        return cls(variables, ones, marginal)

    @cached_property
    def distribution(self) -> Sample:
        """The joint distribution of `variables` and the label."""
        points = all_points(len(self.variables))
        masses = self.marginal.joint_distribution(self.variables)
        return Sample.merged(points, masses * (1 - self.ones), masses * self.ones)

    def labels_of(self, concept: Hypothesis) -> Floats:
        """Evaluate a concept that reads only `variables` at the points of `distribution`."""
        table = tabulate(concept, self.variables, self.marginal.n)
        return table[table_indices(self.distribution.points)]

    def error(self, hypothesis: Hypothesis) -> float | None:
        """Return the exact true error, or None if that is a sum over more than 22 bits."""
        read = sorted(set(variables_of(hypothesis, self.marginal.n)))
        both = sorted({*self.variables, *read})
        if len(both) > MAX_ENUMERATED_BITS or not isinstance(hypothesis, Concept):
            return None
        labels = _extend_table(tabulate(hypothesis, read, self.marginal.n), read, both)
        errors = np.abs(_extend_table(self.ones, self.variables, both) - labels)
        return float((errors * self.marginal.joint_distribution(both)).sum())


def _extend_table(table: Floats, variables: list[int], wider: list[int]) -> Floats:
    """Rewrite a table as one over more variables. Both lists are in increasing order."""
    axes = [2 if variable in variables else 1 for variable in reversed(wider)]
    return np.broadcast_to(table.reshape(axes), (2,) * len(wider)).ravel()
