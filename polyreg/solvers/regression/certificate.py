"""Lower bounds on the L1 objective, by weak duality.

With q = p - 1/2, a point's loss plus y q is least at p = 0 or p = 1. (Unboxed, that needs
|y| <= the point's mass.) If y is orthogonal to the basis, the terms y q add up to nothing, so

    objective >= the sum over the points of  min(ones - y/2, zeros + y/2).

A computed y is only nearly orthogonal. The bound is therefore that of its exact projection, which
is known to within a measured rounding error.

The projection can be trusted if the rank is right (`exact_rank.py`), and if inverse iteration finds
no eigenvalue of the Gram matrix below 1e-15 of its trace. Data whose optimum needs enormous
coefficients fails that test. An example is the 0/1 matrix with ones on the diagonal and on the
first and third subdiagonals, which is fitted at 25 columns and refused at 80.

A point's mass can be smaller than the rounding error in y. The solver then finds a second dual
vector, for the sample with a small margin taken off every mass, and without the points that have no
more. That vector has room for its error at each point that is left, and is 0 at the others.
"""

from typing import NamedTuple

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.sample import Sample
from polyreg.solvers.regression.spaces import Space

EPSILON = float(np.finfo(float).eps)


class Proof(NamedTuple):
    """A lower bound on the objective, and the dual vector y that proves it."""

    bound: float
    dual: Floats

    def or_better(self, other: "Proof") -> "Proof":
        """Return whichever of the two proofs has the higher bound."""
        return other if other.bound > self.bound else self


def prove(zeros: Floats, ones: Floats, space: Space, box: bool, dual: Floats) -> Proof:
    """Make any vector `dual` feasible, and return the bound that it then proves.

    The bound is valid if `space.is_reliable`.
    """
    dual = dual - space.project(dual)
    leftover = space.project(dual)  # it would be 0 without rounding, so it measures the rounding
    dual -= leftover
    rounding_error = 2 * np.abs(leftover).max() + EPSILON * np.abs(dual).mean()
    if not box:  # shrink y until it fits within the masses, with room for its error
        excess = ((np.abs(dual) + rounding_error) / (zeros + ones)).max()
        dual /= max(excess * (1 + 2 * EPSILON), 1)  # the division rounds too
    allowance = float(rounding_error) * len(dual) / 2
    return Proof(nominal_bound(zeros, ones, dual) - allowance, dual)


def nominal_bound(zeros: Floats, ones: Floats, dual: Floats) -> float:
    """Return the bound that `dual` would prove if it were feasible."""
    return float(np.minimum(ones - dual / 2, zeros + dual / 2).sum())


def prove_penalised(
    sample: Sample,
    box: bool,
    dual: Floats,
    largest_moment: float,
    penalty: float,
    least_loss: float,
) -> Proof:
    """Return a bound on the penalised objective, from a `dual` with no moment above the one given.

    Let W be the sum of the optimum's |coefficients|. Its loss is at least `least_loss`, a known
    bound without the penalty. It is also at least nominal_bound - y.q, and y.q is at most
    largest_moment * W + |sum of y| * (1/2 + W). We mix the two bounds in such shares that the
    penalty pays for the terms in W.
    """
    excess = 0.0
    if not box:  # rounding, or the floor on tiny masses, may have taken y slightly past a mass
        masses = sample.zeros + sample.ones
        excess = float(np.maximum(np.abs(dual) - masses, 0).sum())
        dual = np.clip(dual, -masses, masses)
    rounding_error = 8 * EPSILON * float(np.abs(dual).sum())
    imbalance = abs(float(dual.sum())) + rounding_error
    share = min(1.0, penalty / (largest_moment + excess + rounding_error + imbalance))
    bound = nominal_bound(sample.zeros, sample.ones, dual) - imbalance / 2
    return Proof(max(least_loss, share * bound + (1 - share) * least_loss), share * dual)
