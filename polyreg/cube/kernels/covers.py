"""Covering designs: groups of variables such that every set of k variables lies inside a group.

One histogram and one transform give all the moments within a group, so the best cover has few
groups, none of them large. There are two constructions.

- Blocks. Cut the variables into B blocks. Any k variables touch at most k blocks, so the C(B, k)
  unions of k blocks are a cover. With B = k that is the one group of all the variables.
- Hyperplanes. Put each variable on a point of the projective space PG(k, q). Any k points lie on a
  hyperplane, and each of the roughly q^k hyperplanes holds about n/q variables. Groups of that size
  would take C(qk, k) unions of blocks: 495 against 121 at k = 4, q = 3.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, product
from math import comb, inf
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

MAX_GROUP_BITS = 24
MAX_GROUPS = 30_000
MAX_INCIDENCES = 30_000_000  # groups times variables
MAX_HYPERPLANES = 1_100
GROUP_COST = 200  # nanoseconds to start on a group, however small

Incidence = NDArray[np.bool_]  # entry (g, j) says whether group g holds variable j


@dataclass(frozen=True)
class Cover:
    """Groups of n variables such that every set of k variables lies inside some group.

    If `q` is not 0, the groups are the hyperplanes of PG(k, q). Otherwise the variables are cut
    into `blocks` blocks, and the groups are the unions of k of them.
    """

    n: int
    k: int
    blocks: int = 0
    q: int = 0

    @property
    def groups(self) -> int:
        """The number of groups, including any empty ones."""
        return (self.q ** (self.k + 1) - 1) // (self.q - 1) if self.q else comb(self.blocks, self.k)

    @cached_property
    def incidence(self) -> Incidence:
        if self.q:
            return _hyperplanes(self.n, self.k, self.q)
        chosen = np.array(list(combinations(range(self.blocks), self.k)), np.intp)
        holds_block = np.zeros((len(chosen), self.blocks), bool)
        np.put_along_axis(holds_block, chosen, True, axis=1)
        return holds_block[:, np.arange(self.n) * self.blocks // self.n]

    def cost(self, rows: int) -> float:
        """Estimate the nanoseconds for one pass of the histogram method over `rows` points."""
        if self.q:
            sizes = np.bincount(self.incidence.sum(axis=1))
            return sum(
                int(count) * _group_cost(bits, rows) for bits, count in enumerate(sizes) if count
            )
        width, wider = divmod(self.n, self.blocks)  # `wider` blocks have width + 1 variables
        return sum(
            count * _group_cost(self.k * width + j, rows)
            for j in range(self.k + 1)
            if (count := comb(wider, j) * comb(self.blocks - wider, self.k - j))
        )


@lru_cache(maxsize=256)
def cheapest_cover(n: int, k: int, rows: int) -> tuple[float, Cover | None]:
    """Find the cover that costs least on `rows` points, and return its cost and the cover.

    The result is (inf, None) if every cover is past the limits.
    """
    k = min(k, n)
    best: tuple[float, Cover | None] = (inf, None)
    if not 0 < k <= MAX_GROUP_BITS:
        return best
    for blocks in range(max(k, n * k // MAX_GROUP_BITS), n + 1):
        groups = (cover := Cover(n, k, blocks=blocks)).groups
        if groups > min(MAX_GROUPS, MAX_INCIDENCES // n) or groups * _group_cost(0, rows) > best[0]:
            break
        best = min(best, (cover.cost(rows), cover), key=itemgetter(0))
    for q in (2, 3, 5, 7):
        groups = (cover := Cover(n, k, q=q)).groups
        mean_bits = n * (groups // q) // groups
        if groups <= MAX_HYPERPLANES and groups * _group_cost(mean_bits, rows) < best[0]:
            best = min(best, (cover.cost(rows), cover), key=itemgetter(0))
    return best


def _group_cost(bits: int, rows: int) -> float:
    """Estimate the nanoseconds for one group's histogram and transform.

    Both slow down each time that the table of 2^bits entries outgrows a level of the cache.
    """
    if bits > MAX_GROUP_BITS:
        return inf
    slowdown = 1 if bits <= 12 else 1.4 if bits <= 16 else 2.5 if bits <= 21 else 5
    return GROUP_COST + slowdown * (0.6 * rows + 0.045 * bits * (1 << bits))


@lru_cache(maxsize=32)
def _hyperplanes(n: int, k: int, q: int) -> Incidence:
    """Put each variable on a point of PG(k, q), and return which hyperplanes hold which variables.

    The choice is greedy: each variable takes the point that adds least to the total size of the
    tables. Hyperplanes that hold no variable are left out.
    """
    points = np.array(
        [(*[0] * j, 1, *rest) for j in range(k + 1) for rest in product(range(q), repeat=k - j)]
    )
    meets = points @ points.T % q == 0  # hyperplane h holds the points orthogonal to point h
    hyperplanes_at = np.nonzero(meets)[1].reshape(len(points), -1)
    table_sizes, chosen = np.ones(len(points)), []
    for _ in range(n):
        chosen.append(table_sizes[hyperplanes_at].sum(axis=1).argmin())
        table_sizes[hyperplanes_at[chosen[-1]]] *= 2
    incidence: Incidence = meets[np.argsort(table_sizes, kind="stable")][:, chosen]
    return incidence[incidence.any(axis=1)]
