"""A run's random numbers.

The config's one seed is split into a separate stream for each purpose. So two learners at one seed
meet the same concept, the same noise and the same examples.
"""

import numpy as np

from polyreg.checks import whole_number
from polyreg.suite.job import Config

# A stream's position in this list is part of its seed, so add new ones at the end.
STREAMS = ("concept", "noise", "sample", "learner", "test", "order", "opt")


def stream(config: Config, purpose: str) -> np.random.Generator:
    """Return a new generator of the random numbers for one purpose in `STREAMS`."""
    seed = whole_number("seed", config["seed"])
    return np.random.default_rng([STREAMS.index(purpose), seed])


class Streams(dict[str, np.random.Generator]):
    """A run's generators by purpose. Each is made once, so it continues from trial to trial."""

    def __init__(self, config: Config) -> None:
        self._config = config

    def __missing__(self, purpose: str) -> np.random.Generator:
        return self.setdefault(purpose, stream(self._config, purpose))
