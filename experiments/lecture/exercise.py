"""The exercise after Corollary 5.5: a function near a concentrated one is concentrated."""

import numpy as np

from polyreg.cube.bits import Floats
from polyreg.suite.job import Config, Metrics
from polyreg.suite.streams import stream

from .concentration import weight_above
from .inequalities import bits_of, compare, low_levels, truth_tables
from .inequalities import check as check
from .inequality_claims import Part, inequality_claim


def run(config: Config) -> Metrics:
    tables, rng = truth_tables(config), stream(config, "sample")
    level = min(config["level"], bits_of(tables))
    f, tails = 1 - 2.0 * tables, weight_above(tables)[:, level]
    high_part = f - low_levels(tables, level)

    def tail_and_bound(g: Floats, tails_of_g: Floats) -> tuple[Floats, Floats, bool]:
        has_high_levels = level < bits_of(tables)
        return tails, 4 * np.maximum(((f - g) ** 2).mean(axis=1), tails_of_g), has_high_levels

    flipped = tables ^ (rng.random(tables.shape) < rng.uniform(0, 0.05, (len(tables), 1)))
    shrunk_by = rng.choice([0.25, 0.5, 0.75], size=(len(tables), 1))
    kept = (1 - shrunk_by) * high_part
    return compare(
        config,
        flipped=tail_and_bound(1 - 2.0 * flipped, weight_above(flipped)[:, level]),
        shrunk=tail_and_bound(f - high_part + kept, (kept**2).mean(axis=1)),
    )


CLAIM = inequality_claim(
    {
        "flipped": Part(
            "g is f with some values flipped", "weight of f outside the sets", "4 times ε"
        ),
        "shrunk": Part(
            "g is f with its high levels shrunk", "weight of f outside the sets", "4 times ε"
        ),
    },
    title="Exercise: concentration is robust",
    statement="If ‖f − g‖² ≤ ε and g is ε-concentrated on a collection, then f is "
    "O(ε)-concentrated on it. The triangle inequality gives the constant 4.",
    method="The collection is all sets up to some size. g is f with up to 5% of its values "
    "flipped, or f with the coefficients of the larger sets shrunk. ε is the least value that "
    "meets both premises.",
    caption="The most weight that f has outside the collection, at each ε. Halving the high levels "
    "(right) meets the bound, so no constant below 4 would do.",
    notes=(
        "On 4 bits one flip already makes 4ε = 1, so the Boolean case rests on the larger cube.",
    ),
)
