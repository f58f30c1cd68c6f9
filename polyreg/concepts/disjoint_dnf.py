"""Disjoint DNF formulas, in which no input satisfies two terms.

Such a formula is the sum of its terms, so its degree as a real polynomial is at most its width. In
a general formula, the degree can be the number of terms times the width.
"""

from dataclasses import dataclass

import numpy as np

from polyreg.checks import whole_number
from polyreg.concepts.base import ConceptClass
from polyreg.concepts.conversions import tree_to_dnf
from polyreg.concepts.dnf import DNF
from polyreg.concepts.trees import MAX_DEPTH, DecisionTrees


@dataclass(frozen=True)
class DisjointDNFs(ConceptClass):
    """The class of DNF formulas of limited width in which no input satisfies two terms.

    A random formula lists the paths to the label 1 in a random decision tree.

    Parameters
    ----------
    width : int
        The most literals in a term, at most 16. There may be any number of terms.

    Examples
    --------
    >>> formula = DisjointDNFs(3).sample(10, np.random.default_rng(0))
    >>> len(formula.terms), formula.width
    (4, 3)
    """

    width: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "width", whole_number("width", self.width, 1, MAX_DEPTH))

    def sample(self, n: int, rng: np.random.Generator) -> DNF:
        return tree_to_dnf(DecisionTrees(self.width).sample(n, rng))

    def max_degree(self, n: int) -> int:
        return min(n, self.width)
