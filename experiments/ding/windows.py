"""Problems for section 4: wide terms, on inputs that make them true about half of the time."""

import numpy as np

from polyreg.concepts.dnf import DNF, DNFs


class Windows(DNFs):
    """All DNFs of that size, but the one planted has runs of plain bits, spread over all n.

    A random wide term is almost never true, and then a constant has error opt + epsilon.
    """

    def sample(self, n: int, rng: np.random.Generator) -> DNF:
        self.check(n)
        width = self.width or n
        starts = np.linspace(0, n - width, self.terms).round().astype(int).tolist()
        return DNF(tuple(tuple((j, 1) for j in range(start, start + width)) for start in starts))
