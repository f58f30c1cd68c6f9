"""Marginals: distributions of the input x over {0,1}^n."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.cube.bits import MAX_ENUMERATED_BITS, Bits, Floats, all_points, random_points
from polyreg.errors import InputError

MAX_BITS = 1_000_000


class Marginal(ABC):
    def __init__(self, n: int) -> None:
        self.n = whole_number("n", n, 1, MAX_BITS)

    @abstractmethod
    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        """Independent draws of x."""

    @abstractmethod
    def means(self) -> Floats:
        """Pr[x_j = 1] for each j."""

    @abstractmethod
    def support(self) -> tuple[Bits, Floats] | None:
        """The points and their probabilities, or None if they are too many to list."""

    @property
    def is_uniform(self) -> bool:
        return False


class Product(Marginal):
    """Independent bits. `bias` is Pr[x_j = 1]: one number for all bits, or one for each."""

    def __init__(self, n: int, bias: float | Sequence[float] = 0.5) -> None:
        super().__init__(n)
        biases = [number_between("marginal.bias", p) for p in np.ravel(bias).tolist()]
        if len(biases) not in (1, self.n):
            raise InputError(f"marginal.bias has {len(biases)} entries, but n = {n}")
        self.biases = np.broadcast_to(biases, self.n)

    def sample(self, rows: int, rng: np.random.Generator) -> Bits:
        if self.is_uniform:
            return random_points(rows, self.n, rng)
        points = np.empty((rows, self.n), np.uint8)
        for block in np.array_split(points, 1 + points.size // 2**20):
            block[:] = rng.random(block.shape) < self.biases
        return points

    def means(self) -> Floats:
        return self.biases

    def support(self) -> tuple[Bits, Floats] | None:
        if self.n > MAX_ENUMERATED_BITS:
            return None
        masses = np.ones(1)
        for bias in self.biases:
            masses = np.concatenate([masses * (1 - bias), masses * bias])
        return all_points(self.n), masses

    @property
    def is_uniform(self) -> bool:
        return bool((self.biases == 0.5).all())
