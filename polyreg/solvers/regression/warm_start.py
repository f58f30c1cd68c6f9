"""A start far along the central path of the unboxed program, found without factoring a matrix.

At the path's point for mu, the coordinates minimise a smoothed loss, in which |r| is rounded off
within about mu of 0. Its gradient in the fitted values is -y, where y is the dual vector that is
central for the residuals r. While many residuals lie in the rounded part, its Hessian is close to
a multiple of B'B, whose factor the `Space` already holds. So conjugate gradients, preconditioned
with that factor, can follow the path as mu falls. A step costs one product with B and one with B'.

The point reached is central, but has B'y = 0 only roughly. The interior-point method removes that
error on its way.

Conjugate gradients amplify rounding errors, which could break a tie between equally good fits. So
y is rounded to a coarse grid at each step. Points that differ only by rounding error then get the
same y, unless they happen to lie on either side of a grid's boundary.
"""

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.kernels.compiled import vectorised
from polyreg.solvers.regression.programs import UnboxedProgram
from polyreg.solvers.regression.spaces import Space

SCHEDULE = np.geomspace(0.08, 1e-3, 24)  # the value of mu after each step
MAX_HALVINGS = 10  # of one step
MAX_INFEASIBILITY = 0.05  # the 1-norm of y's projection, above which the steps have fallen behind
GRACE = 3  # steps before that is checked
ROUNDING_ERROR = 1e-12  # a smaller 1-norm counts as 0


def warm_start(program: UnboxedProgram, space: Space) -> float:
    """Move `program` near to the central path's point for a small mu, and return that mu."""
    fitted = space.matrix.values(program.coordinates)
    dual, curvature = program.central_dual(fitted, SCHEDULE[0])
    change, direction = np.zeros(space.rank), np.zeros(len(fitted))  # of h, and of B h
    for steps, mu in enumerate(SCHEDULE):
        steepest = space.least_squares(dual)
        projected = space.matrix.values(steepest)
        share, slope, step, infeasibility = _next_direction(direction, projected, dual, curvature)
        change = steepest + share * change
        for _ in range(MAX_HALVINGS):
            dual, curvature = program.central_dual(moved := fitted + step * direction, mu)
            if np.einsum("i,i", dual, direction) >= -slope / 2:  # not far past the minimum
                break
            step /= 2
        else:
            break
        fitted = moved
        program.coordinates += step * change
        if steps >= GRACE and infeasibility > MAX_INFEASIBILITY:
            break
    program.move_to_path(mu)
    return float(mu)


@vectorised
def _next_direction(
    direction: Floats, projected: Floats, dual: Floats, curvature: Floats
) -> tuple[float, float, float, float]:
    """Set direction = projected + share * direction, conjugate to its old value.

    Returns the share, the loss's rate of descent along the new direction, Newton's step along it,
    and the 1-norm of `projected`.
    """
    overlap = length = old_slope = steepest_slope = norm = 0.0
    for i in range(len(dual)):
        overlap += direction[i] * curvature[i] * projected[i]
        length += direction[i] * curvature[i] * direction[i]
        old_slope += direction[i] * dual[i]
        steepest_slope += projected[i] * dual[i]
        norm += abs(projected[i])
    if norm < ROUNDING_ERROR:  # there is nothing to follow
        direction[:] = 0
        return 0.0, 0.0, 0.0, norm
    share = -overlap / length if length else 0.0
    if steepest_slope + share * old_slope < steepest_slope / 10:  # it would hardly descend
        share = 0.0
    slope = length = 0.0
    for i in range(len(dual)):
        direction[i] = projected[i] + share * direction[i]
        slope += direction[i] * dual[i]
        length += direction[i] * curvature[i] * direction[i]
    return share, slope, slope / length if slope > 0 else 0.0, norm
