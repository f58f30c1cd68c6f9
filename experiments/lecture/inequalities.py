"""The runs of the lecture's deterministic claims, which say that a measure is at most a bound.

A run takes one `family` of functions at one `level` (a depth, a width, a degree), and logs for
each part of the claim its cases, its violations and its tightest cases. The family `all` is every
function of 4 bits, and `random` is `functions` draws on `n` bits. The family `learner` runs the
learner of a corollary instead. A control can multiply every bound by a `factor`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from polyreg.checks import number_between, one_of, whole_number
from polyreg.concepts.base import ConceptClass
from polyreg.concepts.dnf import DNFs
from polyreg.concepts.polynomials import BooleanPolynomials
from polyreg.concepts.symmetric import Majorities, Parities
from polyreg.concepts.trees import DecisionTrees
from polyreg.cube.bits import Bits, Floats, all_points, random_points
from polyreg.cube.transforms import set_sizes
from polyreg.suite.job import Config, Metrics
from polyreg.suite.streams import stream
from polyreg.theory.census import census
from polyreg.theory.fourier import spectrum

from .low_degree import check_learner

CENSUS = census(4)  # every function of 4 bits, with its least tree and DNF sizes
ROUNDING = 1e-12  # most quantities here are dyadic, and so exact
SLICES = 6  # of the bound's range; a run keeps the tightest case in each


def check(config: Config) -> None:
    one_of("family", config["family"], ("all", "random"))
    number_between("factor", config.get("factor", 1), 0, np.inf)
    whole_number("n", config["n"], 4, 12)
    whole_number("level", config["level"], 0, 4 if config["family"] == "all" else 12)
    whole_number("functions", config["functions"], 1, 2**26 >> config["n"])


def check_with_learner(config: Config) -> None:
    """Check a config of a claim that has a corollary, and so takes the family `learner` too."""
    one_of("family", config["family"], ("all", "random", "learner"))
    if config["family"] == "learner":
        check_learner(config)
    else:
        check(config)


def draw_concepts(config: Config, concepts: ConceptClass) -> tuple[list[Any], Bits]:
    """Draw random concepts of a class, and return them with their truth tables."""
    rng, points = stream(config, "concept"), all_points(config["n"])
    sampled = [concepts.sample(config["n"], rng) for _ in range(config["functions"])]
    return sampled, np.stack([concept(points) for concept in sampled])


def truth_tables(config: Config) -> Bits:
    """Return truth tables for a claim about every function: all, or a varied random mixture."""
    if config["family"] == "all":
        return CENSUS.tables
    n, k = config["n"], min(config["n"], config["level"] + 1)
    classes = [
        DecisionTrees(size=3 * k),
        DNFs(3, k),
        BooleanPolynomials(3),
        Majorities(k),
        Parities(k),
    ]
    noise = random_points(config["functions"], 2**n, stream(config, "noise"))
    return np.concatenate([noise, *(draw_concepts(config, concepts)[1] for concepts in classes)])


def bits_of(tables: Bits) -> int:
    return int(tables.shape[1]).bit_length() - 1


def parity_matrix(size: int) -> Floats:
    """Build the matrix whose entry (S, x) is (-1)^(the sum of x_j over S), by the definition."""
    indices = np.arange(size)
    signs: Floats = 1 - 2.0 * (np.bitwise_count(indices[:, None] & indices) % 2)
    return signs


def low_levels(tables: Bits, degree: int) -> Floats:
    """Return the values of (-1)^f without its Fourier levels above `degree`."""
    size = tables.shape[1]
    return (spectrum(tables) * (set_sizes(size) <= degree)) @ parity_matrix(size)


def compare(config: Config, **parts: tuple[ArrayLike, ArrayLike, ArrayLike]) -> Metrics:
    """Compare measures with their bounds, and return the run's metrics.

    Each part is (measures, bounds, ceilings). A ceiling is the largest value that the measure could
    have if the claim were false, so a case could fail only if its bound is below its ceiling.
    """
    metrics: dict[str, float] = {}
    for part, arrays in parts.items():
        measures, bounds, ceilings = np.array(
            np.broadcast_arrays(*map(np.atleast_1d, arrays)), float
        )
        bounds *= config.get("factor", 1)
        counts: dict[str, float] = {
            "cases": len(measures),
            "could_fail": int((bounds < ceilings).sum()),
            "violations": int((~(measures <= bounds + ROUNDING)).sum()),
        }
        shown = bounds <= ceilings
        for name, value in (counts | _tightest_cases(measures[shown], bounds[shown])).items():
            metrics[f"{part}.{name}"] = float(value)
    return metrics


def _tightest_cases(measures: Floats, bounds: Floats) -> dict[str, float]:
    """Pick the case that is nearest to its bound, in each slice of the bounds' range."""
    ratios = (measures / np.maximum(bounds, ROUNDING)).round(9)
    slices = np.ceil(SLICES * bounds / bounds.max(initial=ROUNDING)).clip(1, SLICES)
    cases: dict[str, float] = {}
    for number in np.unique(slices).astype(int):
        case = np.where(slices == number, ratios, -np.inf).argmax()
        cases |= {f"measure.{number}": measures[case], f"bound.{number}": bounds[case]}
    return cases
