"""Column screening: choosing which columns the methods see.

Constant and duplicate columns are always dropped. If too many remain, those most correlated with
the label are kept. The columns of a parity are each uncorrelated with the label, so three cheap
searches for parities add theirs.
"""

import numpy as np

from polyreg.cube.basis import Basis
from polyreg.cube.bits import Bits, Floats, Ints, Words
from polyreg.cube.columns import distinct_columns
from polyreg.cube.kernels.bitsets import bitset, column_bitsets, popcount
from polyreg.cube.kernels.compiled import compiled
from polyreg.learners.auto.groups import MIN_CUTS, count_cuts
from polyreg.solvers.gf2 import interpolate

MAX_COLUMNS = 1024
MAX_UNKNOWNS = 6000  # in a linear system over GF(2)
SPARE_EQUATIONS = 20  # beyond the unknowns, so random labels fit with probability 2^-20
MAX_PARITY_COLUMNS = 16_000  # parities are sought among this many columns
PAIR_SEARCH_ROWS = 512  # of each label
PAIRS_KEPT = 32


def screen_columns(
    points: Bits, labels: Bits, weights: Floats, rng: np.random.Generator
) -> tuple[Ints, int]:
    """Return the columns to keep, shuffled, and how many leading rows were used to choose them.

    Those rows cannot validate a model: columns that fit them by chance would seem to generalise.
    """
    distinct = distinct_columns(points)
    columns = rng.permutation(distinct)
    if len(columns) <= MAX_COLUMNS:
        return columns, 0
    cuts = count_cuts(column_bitsets(points)[distinct])
    if cuts.max() >= MIN_CUTS and len(cuts) <= MAX_COLUMNS:  # a measurement counts as one column
        return columns, 0
    screening_rows = len(points) // 2
    first = points[:screening_rows], labels[:screening_rows]
    scores = squared_correlations(*first, weights[:screening_rows])
    columns = columns[np.argsort(-scores[columns], kind="stable")]
    searched = columns[:MAX_PARITY_COLUMNS]
    parity = _exact_parity(points, labels, searched) or _exact_triple(points, labels, searched)
    parity = parity or _best_pairs(*first, searched)
    others = columns[~np.isin(columns, parity)][: max(0, MAX_COLUMNS - len(parity))]
    return rng.permutation(np.array([*dict.fromkeys(parity), *others])), screening_rows


def squared_correlations(points: Bits, labels: Bits | Floats, weights: Floats) -> Floats:
    """Return each column's squared correlation with the label, times the label's variance."""
    shares = weights / (weights.sum() or 1)
    means = np.einsum("i,ij->j", shares, points)
    covariances = np.einsum("i,ij->j", shares * (labels - shares @ labels), points)
    squares: Floats = covariances**2 / (means * (1 - means) + 1e-12)
    return squares


def _exact_parity(points: Bits, labels: Bits, columns: Ints) -> list[int]:
    """Find columns whose XOR is the label or its negation, by elimination over GF(2)."""
    if len(columns) > min(MAX_UNKNOWNS, len(points) - SPARE_EQUATIONS):
        return []
    rows, basis = slice(2 * MAX_UNKNOWNS), Basis.up_to(len(columns), 1)
    found = interpolate(points[rows].take(columns, axis=1), labels[rows], basis).monomials
    return [int(columns[j]) for monomial in found or () for j in monomial]


def _exact_triple(points: Bits, labels: Bits, columns: Ints) -> list[int]:
    """Find three columns whose XOR is the label or its negation on 64 rows.

    On 64 rows a column is one word. Two words determine the third, which a binary search finds.
    """
    rows = _balanced_rows(labels, 32)
    if len(rows) < 64:
        return []
    seen, wanted = points[rows][:, columns], labels[rows]
    words, target = column_bitsets(seen ^ seen[0]).ravel(), bitset(wanted ^ wanted[0])[0]
    ordered = np.sort(words)
    for first in ordered:
        thirds = ordered ^ first ^ target
        exists = ordered.take(ordered.searchsorted(thirds), mode="clip") == thirds
        if exists.any():
            triple = [first, ordered[exists][0], thirds[exists][0]]
            return [int(columns[(words == word).argmax()]) for word in triple]
    return []


def _best_pairs(points: Bits, labels: Bits, columns: Ints) -> list[int]:
    """Return the columns of the pairs whose XOR is most correlated with the label."""
    rows = _balanced_rows(labels, PAIR_SEARCH_ROWS)
    if not len(rows):
        return []
    by_word = np.ascontiguousarray(column_bitsets(points[rows][:, columns]).T)
    strengths, partners = best_partners(by_word, bitset(labels[rows]), len(rows), 0)
    best = np.argsort(-strengths, kind="stable")[:PAIRS_KEPT]
    paired: list[int] = columns[np.union1d(best, partners[best])].tolist()
    return paired


def _balanced_rows(labels: Bits, limit: int) -> Ints:
    """Choose equally many rows of each label, so that a constant has no correlation."""
    number = min(limit, np.bincount(labels, minlength=2).min())
    return np.concatenate([np.flatnonzero(labels == label)[:number] for label in (0, 1)])


@compiled
def best_partners(by_word: Words, labels: Words, rows: int, start: int) -> tuple[Ints, Ints]:
    """For each column from `start` on, find the later one whose XOR with it best fits the labels.

    `by_word` holds the columns' bitsets transposed, so that the inner loop is vectorised. Returns
    how far each XOR's number of errors is from rows / 2, and the later columns.
    """
    words, n = by_word.shape
    strengths, partners = np.zeros(n, np.int64), np.zeros(n, np.int64)
    buffer = np.empty(n, np.int64)
    for a in range(start, n):
        excess, partners[a] = buffer[a + 1 :], a
        excess[:] = -(rows // 2)
        for word in range(words):
            rest, later = labels[word] ^ by_word[word, a], by_word[word, a + 1 :]
            for b in range(len(excess)):
                excess[b] += popcount(rest ^ later[b])
        for b in range(len(excess)):
            strengths[a] = max(strengths[a], abs(excess[b]))
        for b in range(len(excess) if strengths[a] else 0):
            if abs(excess[b]) == strengths[a]:
                partners[a] = a + 1 + b
                break
    return strengths, partners
