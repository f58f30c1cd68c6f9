"""An exact test that some vectors span all the columns of an integer matrix.

Floating point cannot tell a dependent column from one that misses the span by 1e-20. So draw a
random integer combination v of all the columns. It lies in the span of the independent vectors B
exactly if the Schur complement

    v'v - v'B (B'B)^-1 B'v

is zero, and that is computed modulo a random prime. Columns in the span always pass. Others pass
by chance, a few times in a million. Residues are small enough for BLAS to multiply them exactly, so
the test costs about as much as two Cholesky factorisations.
"""

from collections.abc import Callable
from itertools import count
from math import isqrt

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.kernels.compiled import compiled

PRIME_RANGE = 2**19, 2**20  # a sum of 2^14 products of residues stays below 2^53
BLOCK = 48  # vectors eliminated at a time
ATTEMPTS = 8  # primes to try, since one that divides a leading minor of B'B cannot be used

Product = Callable[[Floats], Floats]


def spans_columns(
    gram: Floats, combine: Product, columns: int, moments: Product, rng: np.random.Generator
) -> bool:
    """Test whether the independent columns of B span all the `columns` columns of A.

    `gram` is the lower triangle of B'B, `combine` maps z to A z, and `moments` maps v to B'v.
    """
    for _ in range(ATTEMPTS):
        prime = next(p for p in count(int(rng.integers(*PRIME_RANGE))) if _is_prime(p))
        z = _residues(rng.integers(prime, size=columns).astype(np.float64), prime)
        v = _residues(combine(z), prime)
        bordered = np.zeros((len(gram) + 1, len(gram) + 1), order="F")
        bordered[:-1, :-1] = np.tril(gram)
        bordered[-1] = np.append(moments(v), _residues(v * v, prime).sum())
        if (pivot := _last_pivot(bordered, prime)) is not None:
            return pivot == 0
    return False


def _is_prime(number: int) -> bool:
    return bool((number % np.arange(2, isqrt(number) + 1)).all())


def _last_pivot(matrix: Floats, prime: int) -> int | None:
    """Return the Schur complement of a symmetric matrix's last entry, modulo `prime`.

    It is the last pivot of an LU factorisation, which is done in place and a block at a time. The
    result is None if an earlier pivot is 0.
    """
    last = len(matrix) - 1
    for start in range(0, last, BLOCK):
        stop = min(start + BLOCK, last)
        eliminated = matrix[start:, :start] @ matrix[:start, start:stop]
        panel = _residues(matrix[start:, start:stop] - eliminated, prime)
        block, below = np.tril(panel[: stop - start]), panel[stop - start :]
        matrix[start:stop, stop:] = below.T
        block = np.ascontiguousarray(block + np.tril(block, -1).T)
        if not _invert(block, prime):
            return None
        matrix[stop:, start:stop] = _residues(below @ block, prime)
    return int(matrix[last, last] - matrix[last, :last] @ matrix[:last, last]) % prime


@compiled
def _invert(block: Floats, prime: int) -> bool:
    """Invert in place modulo `prime`, by Gauss-Jordan elimination. Return False at a zero pivot."""
    for k in range(len(block)):
        row, pivot = block[k], int(block[k, k]) % prime
        if not pivot:
            return False
        inverse = 1
        for bit in range(20, -1, -1):  # by Fermat's little theorem, it is pivot^(prime - 2)
            inverse = inverse * inverse * (pivot if prime - 2 >> bit & 1 else 1) % prime
        row[k] = 1
        for j in range(len(row)):
            row[j] = row[j] * inverse % prime
        for i in range(len(block)):
            if i != k:
                other, multiple = block[i], block[i, k]
                other[k] = 0
                for j in range(len(row)):
                    entry = other[j] - multiple * row[j]
                    other[j] = entry - prime * np.rint(entry / prime)
    return True


def _residues(integers: Floats, prime: int) -> Floats:
    """Reduce integers modulo `prime`, into the range from -prime/2 to prime/2."""
    centred: Floats = integers - prime * np.rint(integers / prime)
    return centred
