"""From a config to a problem and a learner, with one seed split into separate streams."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from polyreg.checks import number_between, whole_number
from polyreg.concepts.base import ConceptClass
from polyreg.cube.basis import largest_degree
from polyreg.errors import InputError
from polyreg.learners.base import BitClassifier
from polyreg.problems.marginals import Marginal
from polyreg.problems.noise import Noise
from polyreg.problems.problem import Problem
from polyreg.suite.components import build
from polyreg.suite.job import Config

# A stream's position fixes its numbers: add new ones at the end.
STREAMS = ("concept", "noise", "sample", "learner", "test", "order")
SMALL_BASIS = 2_000  # `learner.degree=auto` stops at this many monomials


def stream(config: Config, purpose: str) -> np.random.Generator:
    """The random numbers for one purpose. Two learners at one seed see the same examples."""
    seed = whole_number("seed", config["seed"])
    return np.random.default_rng([STREAMS.index(purpose), seed])


@dataclass(frozen=True)
class Setting:
    """The checked parts of a learning experiment. Nothing in it is random yet."""

    concept_class: ConceptClass
    marginal: Marginal
    noise: Noise
    learner: Any  # any scikit-learn classifier
    epsilon: float
    delta: float
    target_class: ConceptClass  # where the planted concept comes from

    @classmethod
    def of(cls, config: Config) -> Self:
        n = whole_number("n", config["n"], 1)
        concept_class = _built(config, "concept", ConceptClass)
        has_target = bool(config.get("target"))
        target_class = _built(config, "target", ConceptClass) if has_target else concept_class
        target_class.check(n)
        marginal = _built(config, "marginal", Marginal)
        if marginal.n != n:
            raise InputError(f"the marginal is over {marginal.n} bits, but n = {n}")
        return cls(
            concept_class,
            marginal,
            _built(config, "noise", Noise),
            _learner(config["learner"], concept_class, n),
            number_between("epsilon", config["epsilon"], strictly=True),
            number_between("delta", config["delta"], strictly=True),
            target_class,
        )

    @property
    def n(self) -> int:
        return self.marginal.n

    def problem(self, config: Config) -> Problem:
        """Draw the concept and its noise."""
        concept = self.target_class.sample(self.n, stream(config, "concept"))
        is_member = self.target_class == self.concept_class
        clean = Problem(self.concept_class, concept, self.marginal, is_member=is_member)
        return replace(clean, flips=self.noise.flips(clean, stream(config, "noise")))


def _built(config: Config, group: str, kind: type) -> Any:
    component = build(group, config[group])
    if not isinstance(component, kind):
        raise InputError(
            f"{group}: {config[group]['_target_']} is not a {kind.__module__}.{kind.__name__}"
        )
    return component


def _learner(node: Config, concept_class: ConceptClass, n: int) -> Any:
    if node.get("degree") == "auto":
        node = {
            **node,
            "degree": min(concept_class.max_degree(n), max(1, largest_degree(n, SMALL_BASIS))),
        }
    learner = build("learner", node)
    if not (hasattr(learner, "fit") and hasattr(learner, "predict")):
        raise InputError(f"learner: {node['_target_']} has no fit or no predict method")
    if isinstance(learner, BitClassifier):
        learner.check(n)
    return learner
