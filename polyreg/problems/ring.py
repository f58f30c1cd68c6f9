"""The ring: inputs on which the threshold 1/2 errs almost 2 opt, and a higher one not at all.

Label a point 1 if it has at most one zero, and fit a polynomial of degree 1. There are three
kinds of point:

    points                                    weight of each              label   p
    the origin                                n                           0       0
    the n cyclic shifts of a run of j ones    1                           0       j / (n - 1)
    the n points with one zero                (1 + margin) j / (n - 1)    1       1

The margin makes the third kind so heavy that the L1 fit is p = (x_1 + ... + x_n) / (n - 1).
So every t <= j / (n - 1) loses all the runs, a weight of n, and every t above that loses nothing.
The best Boolean polynomial of degree 1 is a literal, and loses j + (1 + margin) j / (n - 1).
"""

from math import ceil

import numpy as np
from scipy.linalg import circulant

from polyreg.checks import number_between, whole_number
from polyreg.problems.marginals import Explicit

MAX_BITS = 2000


class Ring(Explicit):
    """A run has j = ceil(`run` * n) ones, but at most n - 2."""

    def __init__(self, n: int, run: float = 0.5, margin: float = 0.25) -> None:
        n = whole_number("n", n, 3, MAX_BITS)
        share = number_between("marginal.run", run, strictly=True)
        ones = min(ceil(round(share * n, 9)) or 1, n - 2)
        heavy = (1 + number_between("marginal.margin", margin, -1, n)) * ones / (n - 1)
        points = [np.zeros((1, n)), circulant(np.arange(n) < ones), 1 - np.eye(n)]
        super().__init__(np.vstack(points), np.repeat([n, 1, heavy], [1, n, n]))
