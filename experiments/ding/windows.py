"""Problems for section 4: wide terms, on inputs that make them true about half of the time."""

import numpy as np
import pandas as pd

from polyreg.concepts.dnf import DNF, DNFs
from polyreg.suite.verdicts import failure_cells, setting_columns


class Windows(DNFs):
    """All DNFs of that size, but the one planted has runs of plain bits, spread over all n.

    A random wide term is almost never true, and then a constant has error opt + epsilon.
    """

    def sample(self, n: int, rng: np.random.Generator) -> DNF:
        self.check(n)
        width = self.width or n
        starts = np.linspace(0, n - width, self.terms).round().astype(int).tolist()
        return DNF(tuple(tuple((j, 1) for j in range(start, start + width)) for start in starts))


def tally(covered: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """The cells of the runs within the premises, and what they show."""
    cell = setting_columns(covered)
    cells = failure_cells(covered, cell)
    easy = covered[covered.baseline_error <= covered.opt_upper + covered.epsilon]
    return cells, (
        f"{cells.failures.sum():,} of {cells.trials.sum():,} trials in {len(cells)} cells erred "
        f"more than opt + ε, and no cell's failure rate has an upper limit above "
        f"{cells.upper.max():.3f}. The worst excess over opt was "
        f"{((covered.worst_true_error - covered.opt_lower) / covered.epsilon).max():.2f} ε. Cells "
        f"where a constant meets the bound too: {len(easy.drop_duplicates(cell))}."
    )
