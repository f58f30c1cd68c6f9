"""Integer programs whose objective is a concept's error, solved by HiGHS through SciPy."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from polyreg.concepts.base import Concept
from polyreg.concepts.search import Search
from polyreg.cube.bits import Bits, Floats
from polyreg.errors import SolverError

MAX_ENTRIES = 400_000  # HiGHS looks at its clock too seldom on larger matrices
SCALE = 10**7  # of real gains, so that the solver's absolute tolerances hardly matter
TOLERANCE = 1e-6  # of the scaled objective, charged to the bound for each variable


def maximise_gain(
    search: Search[Concept], gains: Floats, constraints: LinearConstraint
) -> tuple[Bits | None, float]:
    """Maximise gains . x over vectors x of bits.

    Gives the best x found, if any, and a lower bound on the error.
    """
    search.tick()
    scale = SCALE // (search.denominator or 1) * (search.denominator or 1)
    costs = np.rint(-scale * gains) if search.denominator else -scale * gains
    options = {"mip_rel_gap": 0, "presolve": False, "time_limit": max(0, search.seconds_left)}
    result = milp(
        costs, constraints=constraints, integrality=1, bounds=Bounds(0, 1), options=options
    )
    if result.status not in (0, 1):  # neither optimal nor out of time
        raise SolverError(f"the integer program failed: {result.message}")
    if result.x is None:
        return None, 0.0
    slack = TOLERANCE * len(costs) + np.abs(costs + scale * gains).sum()
    lower = search.sample.ones.sum() + (result.mip_dual_bound - slack) / scale
    return (result.x > 0.5).view(np.uint8), max(0.0, float(lower))
