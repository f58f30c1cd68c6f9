"""Section 4, row 2: DNF formulas."""

import numpy as np

from .table import POLYNOMIAL, QUASIPOLYNOMIAL, Entry, Row

ENTRIES = {
    "verbeurgt": QUASIPOLYNOMIAL,
    "mansour": Entry("n^lg lg n", lambda n, epsilon: np.log2(np.log2(n.clip(2)))),
    "harmonic_sieve": POLYNOMIAL,
}

CLAIM = Row("DNF formulas of n/4 terms", ENTRIES).claim(
    "Section 4: DNF formulas",
    "DNF formulas of polynomial size are learned in time n^O(log(n/ε)) from random examples "
    "(Verbeurgt). With queries the time is n^O(log log n) at constant ε (Mansour), and poly(n/ε) "
    "by Jackson's Harmonic Sieve.",
    "The targets have n/4 random terms of width lg n − 1. Verbeurgt's steps are terms tested.",
    "The lecture derives the entry for examples from the row above. Concentration on low degrees "
    "gives it only at constant ε. An OR of k disjoint parities of w bits has s = k 2^(w−1) terms "
    "and weight 4^(1−k) at degree kw. With ε at half of that weight it needs degree kw, while "
    "lg(s/ε) is about w + 2k: 16 against 12 at k = w = 4, and the ratio grows without limit. "
    "Verbeurgt's own argument gives the entry at every ε.",
    "log log n barely moves at these n, so they cannot tell Mansour's bound from a polynomial.",
)
