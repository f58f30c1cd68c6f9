"""Juntas: functions of a few of the bits, given by a truth table."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from polyreg.concepts.base import Concept
from polyreg.cube.bits import Bits, as_bits, table_indices
from polyreg.errors import InputError


class Junta(Concept):
    """The function whose value is `table[i]`, where bit j of i is x[variables[j]]."""

    def __init__(self, variables: Sequence[int], table: ArrayLike) -> None:
        self._variables = tuple(int(j) for j in variables)
        self.table = as_bits(table, "table", ndim=1)
        if len(self.table) != 2 ** len(variables):
            raise InputError(f"a table of {len(self.table)} values is not one of {variables}")

    @classmethod
    def planted(cls, table: Bits, n: int, rng: np.random.Generator) -> Self:
        """The function with this truth table, on random variables among n."""
        k = len(table).bit_length() - 1
        return cls(np.sort(rng.choice(n, k, replace=False)).tolist(), table)

    @property
    def variables(self) -> tuple[int, ...]:
        return self._variables

    def evaluate(self, points: Bits) -> Bits:
        return self.table[table_indices(points[:, list(self._variables)])]

    def format(self, names: Sequence[str]) -> str:
        inputs = ", ".join(names[j] for j in self._variables)
        return f"table({inputs}) = {''.join(map(str, self.table))}"
