"""Proposition 5.3: the sign of g errs on f at most as much as g's squared distance from f."""

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.suite.job import Config, Metrics
from polyreg.suite.streams import stream

from ..common.mistakes import mistake_of
from .inequalities import check as check
from .inequalities import compare, low_levels, truth_tables
from .inequality_claims import Part, inequality_claim


def run(config: Config) -> Metrics:
    tables, level, rng = truth_tables(config), config["level"], stream(config, "sample")
    f = 1 - 2.0 * tables
    threshold = 0.5 if mistake_of(config, "round_at_half") else 0

    def error_and_distance(g: Floats) -> tuple[Floats, Floats, int]:
        return ((g < threshold) != (f < 0)).mean(axis=1), ((f - g) ** 2).mean(axis=1), 1

    return compare(
        config,
        low_degree=error_and_distance(low_levels(tables, level)),
        noisy=error_and_distance(f + rng.normal(size=f.shape) * 2 / (2 + level)),
        erased=error_and_distance(np.where(rng.random(f.shape[1]) < 1 / (1 + level), 0, f)),
    )


CLAIM = inequality_claim(
    {
        name: Part(title, "error of sgn g", "squared distance of g from f")
        for name, title in {
            "low_degree": "g is the low levels of f",
            "noisy": "g is f with Gaussian noise",
            "erased": "g is f with some values set to 0",
        }.items()
    },
    title="Proposition 5.3: rounding to signs",
    statement="If f is ±1-valued and ‖f − g‖² ≤ ε, then sgn g and f differ on at most an ε "
    "fraction of the cube.",
    method="A run builds three kinds of real g from each f, and rounds them at every point.",
    caption="The largest errors of sgn g at each distance. Only a g that is 0 where it is wrong, "
    "and exact elsewhere, can meet the bound (right).",
    notes=(
        "The lecture gives g the range {−1, 1}. Theorem 5.4 needs a real g, for which the same "
        "proof works, so that is what is tested, with sgn 0 = 1.",
    ),
)
