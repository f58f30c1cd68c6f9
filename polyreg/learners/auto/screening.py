"""Which columns the methods get to see: all that differ, or the most promising of too many.

A column of a parity says nothing about the label by itself, so correlation is not the only test.
"""

import numpy as np

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Bits, Floats, Ints, Words
from polyreg.cube.bitsets import bitset, column_bitsets, popcount
from polyreg.cube.compiled import compiled
from polyreg.solvers.gf2 import interpolate

MAX_COLUMNS = 1024
MAX_UNKNOWNS = 6000  # of a system over GF(2)
SPARE_EQUATIONS = 20  # so that random labels have a solution once in 2^20
MAX_PAIRED = 16_000  # columns whose pairs are scanned
PAIRED_ROWS = 512  # of each label
PAIRS = 32  # that are kept


def useful_columns(points: Bits, labels: Bits, weights: Floats, rng: np.random.Generator) -> Ints:
    """Columns that vary, and that neither repeat nor negate another, in random order."""
    columns = column_bitsets(points ^ points[0])
    keys = columns.view(f"V{8 * columns.shape[1]}").ravel()
    distinct = np.unique(keys, return_index=True)[1]
    useful: Ints = rng.permutation(np.sort(distinct[columns[distinct].any(axis=1)]))
    if len(useful) <= MAX_COLUMNS:
        return useful
    useful = useful[np.argsort(-_correlations(points, labels, weights)[useful], kind="stable")]
    searched = useful[:MAX_PAIRED]
    parity = _exact_parity(points, labels, searched) or _best_pairs(points, labels, searched)
    others = useful[~np.isin(useful, parity)][: max(0, MAX_COLUMNS - len(parity))]
    return rng.permutation(np.array([*parity, *others]))


def _correlations(points: Bits, labels: Bits, weights: Floats) -> Floats:
    """Each column's squared correlation with the label, up to a common factor."""
    shares = weights / weights.sum()
    means = np.einsum("i,ij->j", shares, points)
    covariances = np.einsum("i,ij->j", shares * (labels - shares @ labels), points)
    squares: Floats = covariances**2 / (means * (1 - means) + 1e-12)
    return squares


def _exact_parity(points: Bits, labels: Bits, columns: Ints) -> list[int]:
    """Columns whose XOR is the label or its negation: any number if rows abound, and else three."""
    if len(columns) < min(MAX_UNKNOWNS, len(points) - SPARE_EQUATIONS):
        rows = slice(2 * MAX_UNKNOWNS)
        basis = Basis.up_to(len(columns), 1)
        found = interpolate(points[rows].take(columns, axis=1), labels[rows], basis).monomials
        return [int(columns[j]) for monomial in found or () for j in monomial]
    rows_of_both = _balanced_rows(labels, 32)  # so that a column is one word
    seen, wanted = points[rows_of_both][:, columns], labels[rows_of_both]
    if len(wanted) < 64:
        return []
    words, target = column_bitsets(seen ^ seen[0]).ravel(), bitset(wanted ^ wanted[0])[0]
    ordered = np.sort(words)
    for word in ordered:
        missing = ordered ^ word ^ target
        hits = np.flatnonzero(ordered.take(ordered.searchsorted(missing), mode="clip") == missing)
        if len(hits):
            triple = np.isin(words, [word, ordered[hits[0]], missing[hits[0]]])
            found_columns: list[int] = columns[triple][: 2 * PAIRS].tolist()
            return found_columns
    return []


def _best_pairs(points: Bits, labels: Bits, columns: Ints) -> list[int]:
    """The columns of the pairs whose XOR goes best with the label."""
    rows = _balanced_rows(labels, PAIRED_ROWS)
    if not len(rows):
        return []
    sets = column_bitsets(points[rows][:, columns])
    strengths, partners = _partners(sets, bitset(labels[rows]), len(rows))
    best = np.argsort(-strengths, kind="stable")[:PAIRS]
    paired: list[int] = columns[np.union1d(best, partners[best])].tolist()
    return paired


def _balanced_rows(labels: Bits, most: int) -> Ints:
    """Equally many of each label, so that a constant says nothing."""
    number = min(most, np.bincount(labels, minlength=2).min())
    return np.concatenate([np.flatnonzero(labels == label)[:number] for label in (0, 1)])


@compiled
def _partners(columns: Words, labels: Words, rows: int) -> tuple[Ints, Ints]:
    """For each column, the later one whose XOR with it is most correlated with the labels."""
    strengths, partners = np.zeros(len(columns), np.int64), np.arange(len(columns))
    for a in range(len(columns)):
        rest = labels ^ columns[a]
        for b in range(a + 1, len(columns)):
            differences = 0
            for word in range(len(rest)):
                differences += popcount(rest[word] ^ columns[b, word])
            if abs(2 * differences - rows) > strengths[a]:
                strengths[a], partners[a] = abs(2 * differences - rows), b
    return strengths, partners
