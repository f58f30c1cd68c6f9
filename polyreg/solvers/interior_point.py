"""A primal-dual interior-point method for linear programs in variables with two bounds.

Each variable lies x >= 0 above its lower bound and s >= 0 below its upper bound. These bounds have
the multipliers z >= 0 and t >= 0. A `Program` keeps x and t - z in two orthogonal affine spaces,
and such a point is optimal once x z = s t = 0. The method follows the path

    x z = s t = mu * (the variable's barrier weight),    mu -> 0,

by Mehrotra's predictor and corrector (1992), and Gondzio's centrality correctors (1996). Newton's
equations for bringing x z and s t to given goals reduce to

    dt - dz = curvature * dx + pull,    curvature = z/x + t/s,
                                        pull = (goal_s/s - t) - (goal_x/x - z),

which the program solves with one weighted least-squares fit. Every step treats all variables alike,
so the iterates share each symmetry of the program, and they end inside the optimal face.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.cube.compiled import vectorised

P = dict(
    CORR=2,
    ETA=0.99,
    POW=3,
    GAIN=0.02,
    AMB=0.2,
    LO=0.1,
    HI=10,
    ENOUGH=0.9,
    FLOOR=1e-3,
    BFLOOR=1,
    START=0.5,
    MU=1e-10,
    BSTART=2,
)


class Program(Protocol):
    point: Floats  # the rows x, s, z and t
    barrier: Floats

    def factor(self, curvature: Floats) -> None:
        """Prepare to solve Newton's equations at the present point."""

    def solve(self, pull: Floats) -> tuple[Floats, Floats]:
        """Return dx, and the change of the coefficients that goes with it."""

    def advance(self, change: Floats, x_step: float, z_step: float) -> None:
        """Move the coefficients along with the point."""


class Direction(NamedTuple):
    dx: Floats  # ds is -dx
    multipliers: Floats  # the rows dz and dt
    change: Floats
    x_step: float  # the steps, up to 2, at which the first variable and multiplier reach zero
    z_step: float

    @property
    def progress(self) -> float:
        return min(self.x_step, 1) + min(self.z_step, 1)


def follow_path(program: Program) -> Iterator[float]:
    """Improve `program` in place for as long as the caller goes on, yielding mu after each step."""
    point, barrier = program.point, program.barrier
    goals, curvature, pull = np.empty((2, len(barrier))), *np.empty((2, len(barrier)))
    mu = float((point[:2] * point[2:] / barrier).mean())

    def direction() -> Direction:
        dx, change = program.solve(pull)
        multipliers = np.empty_like(goals)
        return Direction(dx, multipliers, change, *_complete(point, goals, dx, multipliers))

    while True:
        _linearise(point, goals, curvature, pull)
        program.factor(curvature)
        best = direction()
        steps = min(best.x_step, 1.0), min(best.z_step, 1.0)
        reachable = _mean_product(point, barrier, best.dx, best.multipliers, *steps)
        target = mu * min(max(reachable / mu, 0), 1) ** P["POW"]
        _aim(point, barrier, best.dx, best.multipliers, target, goals, pull)
        best = direction()
        for _ in range(P["CORR"]):
            if min(best.x_step, best.z_step) > P["ENOUGH"]:
                break
            steps = min(best.x_step + P["AMB"], 1.0), min(best.z_step + P["AMB"], 1.0)
            _recentre(
                point,
                barrier,
                best.dx,
                best.multipliers,
                *steps,
                target * P["LO"],
                target * P["HI"],
                goals,
                pull,
            )
            previous, best = best, direction()
            if best.progress < previous.progress + P["GAIN"]:
                best = max(previous, best, key=lambda option: option.progress)
                break
        share = max(P["ETA"], 1 - max(mu, 1e-4))  # of the way to the boundary
        steps = min(share * best.x_step, 1.0), min(share * best.z_step, 1.0)
        mu = _mean_product(point, barrier, best.dx, best.multipliers, *steps)
        _move(point, best.dx, best.multipliers, *steps)
        program.advance(best.change, *steps)
        yield mu


@vectorised
def _linearise(point: Floats, goals: Floats, curvature: Floats, pull: Floats) -> None:
    """Set up the predictor, whose goals are zero."""
    x, s, z, t = point[0], point[1], point[2], point[3]
    for i in range(len(x)):
        curvature[i], pull[i] = z[i] / x[i] + t[i] / s[i], z[i] - t[i]
    for i in range(len(x)):
        goals[0, i] = goals[1, i] = 0.0


@vectorised
def _complete(point: Floats, goals: Floats, dx: Floats, multipliers: Floats) -> tuple[float, float]:
    """Fill in dz and dt, and return the longest steps."""
    x_rate = z_rate = 0.5
    for side in range(2):
        gap, multiplier, sign = point[side], point[2 + side], 1.0 - 2 * side
        goal, change = goals[side], multipliers[side]
        for i in range(len(dx)):
            inverse = 1 / (gap[i] * multiplier[i])
            gap_rate = -sign * dx[i] * multiplier[i] * inverse
            multiplier_rate = 1 - goal[i] * inverse - gap_rate
            change[i] = -multiplier_rate * multiplier[i]
            x_rate = gap_rate if gap_rate > x_rate else x_rate
            z_rate = multiplier_rate if multiplier_rate > z_rate else z_rate
    return 1 / x_rate, 1 / z_rate


@vectorised
def _mean_product(
    point: Floats, barrier: Floats, dx: Floats, multipliers: Floats, x_step: float, z_step: float
) -> float:
    """The value of mu after these steps."""
    total = 0.0
    for i in range(len(dx)):
        lower = (point[0, i] + x_step * dx[i]) * (point[2, i] + z_step * multipliers[0, i])
        upper = (point[1, i] - x_step * dx[i]) * (point[3, i] + z_step * multipliers[1, i])
        total += (lower + upper) / barrier[i]
    return total / (2 * len(dx))


@vectorised
def _aim(
    point: Floats,
    barrier: Floats,
    dx: Floats,
    multipliers: Floats,
    target: float,
    goals: Floats,
    pull: Floats,
) -> None:
    """Aim at the path, allowing for the second-order term that the predictor revealed."""
    for side in range(2):
        gap, goal, change, sign = point[side], goals[side], multipliers[side], 1.0 - 2 * side
        for i in range(len(dx)):
            goal[i] = target * barrier[i] - sign * dx[i] * change[i]
            pull[i] -= sign * goal[i] / gap[i]


@vectorised
def _recentre(
    point: Floats,
    barrier: Floats,
    dx: Floats,
    multipliers: Floats,
    x_step: float,
    z_step: float,
    lo: float,
    hi: float,
    goals: Floats,
    pull: Floats,
) -> None:
    """Shift the goals of the products that these longer steps would take far from the target."""
    for side in range(2):
        gap, multiplier, sign = point[side], point[2 + side], 1.0 - 2 * side
        goal, change = goals[side], multipliers[side]
        for i in range(len(dx)):
            product = (gap[i] + sign * x_step * dx[i]) * (multiplier[i] + z_step * change[i])
            low, high = lo * barrier[i], hi * barrier[i]
            shift = max(min(max(product, low), high) - product, -high)
            goal[i] += shift
            pull[i] -= sign * shift / gap[i]


@vectorised
def _move(point: Floats, dx: Floats, multipliers: Floats, x_step: float, z_step: float) -> None:
    for side in range(2):
        gap, multiplier, change = point[side], point[2 + side], multipliers[side]
        for i in range(len(dx)):
            gap[i] += (1 - 2 * side) * x_step * dx[i]
            multiplier[i] += z_step * change[i]
