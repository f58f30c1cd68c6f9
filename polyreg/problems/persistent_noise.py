"""Persistent noise: a point gets the same noisy label each time that it is queried.

With fresh noise on each query, a learner could remove it by asking again and taking the majority.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from polyreg.cube.bits import Bits, Floats, Words, pack
from polyreg.problems.problem import Flips, Problem


def persistent_flips(
    rate_at: Callable[[Bits], ArrayLike], n: int, rng: np.random.Generator
) -> Callable[[Bits], Bits]:
    """Return a function that says which points are flipped, and always gives the same answer.

    A point is flipped if a random hash of it, read as a number in [0, 1), is below its flip rate.
    """
    keys = rng.integers(2**64, size=-(-n // 64), dtype=np.uint64)

    def is_flipped(points: Bits) -> Bits:
        hashes = _mix(_mix(pack(points) + keys).sum(axis=1, dtype=np.uint64))
        uniforms: Floats = (hashes >> np.uint64(11)) * 2.0**-53
        return (uniforms < np.asarray(rate_at(points))).view(np.uint8)

    return is_flipped


def with_persistent_noise(problem: Problem, rng: np.random.Generator) -> Problem:
    """Decide once which labels are flipped, so that the label becomes a function of x.

    Another concept may fit that function better than the planted one does. So the result has no
    known flipped mass, and its opt has to be searched for.
    """
    if problem.flips.mass == 0:
        return problem
    flips = Flips(persistent_flips(problem.flips.rate_at, problem.n, rng))
    return replace(problem, flips=flips, known_opt=None)


def _mix(words: Words) -> Words:
    """Apply SplitMix64's finaliser, a bijection in which every bit affects all the others."""
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        words = (words ^ (words >> np.uint64(shift))) * np.uint64(factor)
    return words ^ (words >> np.uint64(31))
