"""Proposition 5.2: dropping Fourier coefficients moves f by exactly their weight."""

import numpy as np

from polyreg.cube.bits import all_points
from polyreg.suite.job import Config, Metrics
from polyreg.suite.streams import stream
from polyreg.theory.fourier import spectrum, weight_outside

from ..common.mistakes import mistake_of
from .inequalities import bits_of, compare, parity_matrix, truth_tables
from .inequalities import check as check
from .inequality_claims import Part, inequality_claim


def run(config: Config) -> Metrics:
    tables = truth_tables(config)
    sets = all_points(bits_of(tables))
    kept = stream(config, "sample").random(len(sets)) < 1 / (1 + config["level"])
    tails = weight_outside(tables, [np.flatnonzero(members) for members in sets[kept]])
    if mistake_of(config, "no_constant"):
        kept[0] = False
    g = (spectrum(tables) * kept) @ parity_matrix(len(sets))
    distances = ((1 - 2.0 * tables - g) ** 2).mean(axis=1)
    return compare(config, distance=(distances, tails, np.inf))


CLAIM = inequality_claim(
    {"distance": Part("Dropping coefficients", "squared distance of g from f", "weight dropped")},
    title="Proposition 5.2: truncating the spectrum",
    statement="Let g keep only the Fourier coefficients of f on a collection of sets. If f has "
    "weight at most ε outside the collection, then the squared distance ‖f − g‖², which is the "
    "mean of (f − g)² over the cube, is at most ε.",
    method="A run draws a collection at random. It sums g at every point, and compares the "
    "distance with the weight outside the collection.",
    caption="The cases with the largest distance for the weight that they drop. All lie on the "
    "diagonal, because Parseval's identity makes the two equal.",
)
