"""Section 4, row 1: circuits of constant depth."""

import numpy as np

from .table import Entry, Row

DEPTH_3 = Entry("n^lg²(n/ε)", lambda n, epsilon: np.log2(n / epsilon) ** 2)

CLAIM = Row("Circuits of depth 3", {"low_degree": DEPTH_3, "mansour": DEPTH_3}).claim(
    "Section 4: circuits of constant depth",
    "Circuits of polynomial size and depth d are learned in time n^O(log^(d−1)(n/ε)) from random "
    "examples (Linial, Mansour and Nisan), and in 2005 no faster way was known with queries.",
    "The targets are random formulas of depth 3. Low-Degree gets the least degree at which the "
    "target's exact spectrum is ε/2-concentrated. Its steps are coefficients estimated.",
    "At these n the entry exceeds 2ⁿ, so only the test of accuracy has force. The formulas keep "
    "one size as n grows, and Mansour's search for heavy coefficients stands in for queries.",
    "The degree is read from the spectrum. So the runs test the step from concentration to "
    "learning, and not Linial, Mansour and Nisan's bound on that degree.",
    "**Not testable:** Kharitonov's lower bound. It assumes that factoring is hard and speaks of "
    "every algorithm, while an experiment runs only some.",
    "**Not testable:** the “same” under queries, which records what was known in 2005.",
)
