"""Faster unboxed fits on long samples, by the preprocessing of Portnoy and Koenker (1997).

Part of the way along the central path, most residuals are already far from zero. If they keep their
signs, their dual variables will end at their bounds, and so add only a constant to B'y. We fix
those variables, and follow the rest of the path on the other points alone.

The signs are a guess, which is checked after each iteration. If one changes, we go back by one
iteration and fix fewer. The result is certified on all the points as usual.
"""

from contextlib import suppress
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from polyreg.cube.bits import Floats
from polyreg.cube.moments import Design
from polyreg.cube.sample import Sample
from polyreg.errors import SolverError
from polyreg.solvers.regression.interior_point import follow_path
from polyreg.solvers.regression.normal_equations import NormalEquations
from polyreg.solvers.regression.programs import UnboxedProgram
from polyreg.solvers.regression.spaces import Space

LARGE_RESIDUAL = 30  # at first, a residual of this many times mu is expected to keep its sign
MIN_RESIDUAL = 1e-4  # it must stay this far from 0, or the fit could end on the edge of the optima
MAX_ITERATIONS = 100


def solve_reduced(
    program: UnboxedProgram, mu: float, sample: Sample, space: Space, damping: float, goal: float
) -> tuple[int, tuple[Floats, Floats] | None]:
    """Follow the path from `mu` down to `goal`, with the signs of the large residuals fixed.

    Returns the number of iterations spent, and (coordinates, dual vector). The pair is None if no
    guess both held and halved the number of points. `program` then holds the last good iterate.
    """
    design, iterations, large = space.matrix, 0, LARGE_RESIDUAL * mu
    while isinstance(design, Design) and large < 1:
        residuals = program.label_residuals(design.values(program.coordinates))
        kept = np.abs(residuals) <= large
        if not space.rank < kept.sum() < len(kept) / 2:
            break
        dual = np.where(kept, 0, np.copysign(sample.zeros + sample.ones, residuals))
        matrix = _ReducedDesign(design, kept, dual)
        equations = NormalEquations(matrix, space.rank, False, damping, space.metric)
        reduced = program.restricted(kept, equations)
        last_good = reduced.point.copy(), reduced.coordinates.copy(), mu
        signs, slack = np.sign(dual), np.where(kept, 0, MIN_RESIDUAL)
        with suppress(SolverError):
            for mu in islice(follow_path(reduced), MAX_ITERATIONS):
                iterations += 1
                residuals = program.label_residuals(design.values(reduced.coordinates))
                if not (signs * residuals >= slack).all():
                    break
                if mu <= goal:
                    dual[kept] = reduced.dual
                    return iterations, (reduced.coordinates, dual)
                last_good = reduced.point.copy(), reduced.coordinates.copy(), mu
        program.resume_from(kept, *last_good)
        mu, large = last_good[2], 2 * large
    return iterations, None


class _ReducedDesign(Design):
    """The kept rows of B. Each product B'v includes the constant share of the fixed points."""

    def __init__(self, design: Design, kept: NDArray[np.bool_], fixed_dual: Floats) -> None:
        super().__init__(design.words[kept], design.basis, parities=design.parities)
        self._fixed_moments = design.moments(fixed_dual)

    def moments(self, weights: Floats) -> Floats:
        return super().moments(weights) + self._fixed_moments
