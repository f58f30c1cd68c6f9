"""Drawing a problem from a seed, with a cache: jobs that differ only in learner or m share opt."""

import pickle
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from polyreg.checks import number_between
from polyreg.concepts.base import ConceptClass
from polyreg.problems.estimate import Estimate
from polyreg.problems.instance import Instance
from polyreg.problems.marginals import Marginal
from polyreg.problems.noise import Noise, OutlierNoise, with_noise
from polyreg.problems.opt import compute_opt
from polyreg.problems.problem import Problem
from polyreg.suite.job import Config
from polyreg.suite.streams import stream

SMALL_SUPPORT = 2**12  # the cache keeps 256 problems of up to this many points, and one larger


@dataclass(frozen=True, eq=False)
class Draw:
    """All that determines a problem and its opt. Each of the two is computed on first use."""

    concept_class: ConceptClass
    target_class: ConceptClass | None
    marginal: Marginal
    noise: Noise | OutlierNoise
    config: Config  # only `seed` and `opt_time_limit`

    @cached_property
    def problem(self) -> Problem:
        clean = draw_concept(self.concept_class, self.target_class, self.marginal, self.config)
        if isinstance(self.marginal, Instance):
            return clean
        return with_noise(clean, self.noise, stream(self.config, "noise"))

    @cached_property
    def opt(self) -> Estimate:
        return compute_opt(self.problem, stream(self.config, "opt"), opt_time_limit(self.config))


def draw_concept(
    concept_class: ConceptClass,
    target_class: ConceptClass | None,
    marginal: Marginal,
    config: Config,
) -> Problem:
    """Draw a problem without noise. A hard instance brings its own labels, noisy or not."""
    if isinstance(marginal, Instance):
        return marginal.problem(concept_class, stream(config, "concept"))
    concept = (target_class or concept_class).sample(marginal.n, stream(config, "concept"))
    is_member = target_class in (None, concept_class)
    return Problem(concept_class, concept, marginal, is_member=is_member)


def opt_time_limit(config: Config) -> float | None:
    limit = config.get("opt_time_limit")
    return None if limit is None else number_between("opt_time_limit", limit, 0, np.inf)


def cached(draw: Draw) -> Draw:
    """Return the cache's copy of a new draw. Two draws are the same if their pickles are."""
    try:
        pickled = pickle.dumps(draw)
    except (pickle.PicklingError, AttributeError, TypeError):  # a part holds a lambda, say
        return draw
    is_small = (draw.marginal.support_size or np.inf) <= SMALL_SUPPORT
    cache = _small_draws if is_small else _large_draw
    return cache(pickled, *map(type, vars(draw).values()))


def _unpickle(pickled: bytes, *types: type) -> Draw:
    """Load a draw. `types` joins the cache's key, so that a reloaded class counts as a new one."""
    draw: Draw = pickle.loads(pickled)
    return draw


_small_draws = lru_cache(maxsize=256)(_unpickle)
_large_draw = lru_cache(maxsize=1)(_unpickle)
