"""Section 4, row 3: decision trees."""

from .table import POLYNOMIAL, QUASIPOLYNOMIAL, Row

ENTRIES = {"ehrenfeucht_haussler": QUASIPOLYNOMIAL, "kushilevitz_mansour": POLYNOMIAL}

CLAIM = Row("Decision trees of n leaves", ENTRIES).claim(
    "Section 4: decision trees",
    "Decision trees of polynomial size are learned in time n^O(log(n/ε)) from random examples, and "
    "in time poly(n/ε) with queries (Kushilevitz and Mansour).",
    "The targets are random complete trees of depth lg n. "
    "Ehrenfeucht and Haussler's steps are subsamples tested. The threshold for queries is "
    "2/n, the least size of a nonzero coefficient. The dearest cell has fewer trials, and so a "
    "larger δ.",
    "The entry for examples follows from Ehrenfeucht and Haussler's algorithm. Corollary 5.12 has "
    "another factor of 1/ε in the exponent.",
)
