"""Building and checking the parts that a config describes: a problem and a learner."""

from dataclasses import dataclass
from typing import Any, Self

from polyreg.checks import number_between, whole_number
from polyreg.concepts.base import ConceptClass
from polyreg.errors import InputError
from polyreg.learners.common.classifier import BitClassifier
from polyreg.learners.queries.common.learner import QueryLearner
from polyreg.problems.estimate import Estimate
from polyreg.problems.instance import Instance
from polyreg.problems.marginals import Marginal
from polyreg.problems.noise import Noise, NoNoise, OutlierNoise
from polyreg.problems.problem import Problem
from polyreg.suite.components import build
from polyreg.suite.degrees import resolve_degree
from polyreg.suite.draws import Draw, cached, draw_concept, opt_time_limit
from polyreg.suite.job import Config


@dataclass(frozen=True)
class Setting:
    """The parts of a learning experiment, built and checked, before anything is drawn.

    Make one with `Setting.of(config)`. Its methods take only `seed` and `opt_time_limit` from the
    config that they are given, so `dataclasses.replace` can change any part.

    Attributes
    ----------
    concept_class : ConceptClass
        The class that opt is over.
    marginal : Marginal
        The distribution of the inputs.
    noise : Noise or OutlierNoise
        How labels are flipped, or examples replaced.
    learner : classifier
        The unfitted learner: any scikit-learn classifier, or a learner from queries.
    epsilon, delta : float
        The excess error that the bound allows, and the probability with which it may fail.
    target_class : ConceptClass or None
        The class that the concept is drawn from, if that is not `concept_class`.
    n : int
        The number of input bits.

    Examples
    --------
    >>> from dataclasses import replace
    >>> from polyreg.problems.noise import RandomNoise
    >>> from polyreg.suite.sweeping import compose
    >>> config = compose(["n=6", "noise.rate=0.1"])
    >>> setting = Setting.of(config)
    >>> setting.problem(config).n, setting.opt(config).value
    (6, 0.1)
    >>> replace(setting, noise=RandomNoise(0.4)).opt(config).value
    0.4
    """

    concept_class: ConceptClass
    marginal: Marginal
    noise: Noise | OutlierNoise
    learner: Any
    epsilon: float
    delta: float
    target_class: ConceptClass | None = None

    @classmethod
    def of(cls, config: Config) -> Self:
        """Build the setting that a config describes.

        Parameters
        ----------
        config : dict
            A resolved config, as a runner receives it or `compose` returns it.

        Returns
        -------
        Setting

        Raises
        ------
        InputError
            If a part cannot be built, or does not fit n.
        """
        n = whole_number("n", config["n"], 1)
        concept_class, target_class = _classes(config)
        for each in (concept_class, target_class or concept_class):
            each.check(n)
        marginal = _build_checked(config, "marginal", Marginal)
        if marginal.n != n:
            raise InputError(f"the marginal is over {marginal.n} bits, but n = {n}")
        noise = _noise(config)
        if isinstance(marginal, Instance) and (target_class or not _is_silent(noise)):
            raise InputError("this marginal brings its own labels: use noise=none, and no target")
        epsilon = number_between("epsilon", config["epsilon"], strictly=True)
        return cls(
            concept_class,
            marginal,
            noise,
            learner_of(config["learner"], concept_class, n, epsilon),
            epsilon,
            number_between("delta", config["delta"], strictly=True),
            target_class,
        )

    @property
    def n(self) -> int:
        return self.marginal.n

    @property
    def has_clean_labels(self) -> bool:
        return _is_silent(self.noise) and not isinstance(self.marginal, Instance)

    @property
    def is_realisable(self) -> bool:
        """Whether the labels are those of a concept of the class."""
        return self.has_clean_labels and self.target_class in (None, self.concept_class)

    @property
    def is_uniform_and_realisable(self) -> bool:
        """Whether this is the model of O'Donnell's lecture: uniform inputs and no noise."""
        return self.marginal.is_uniform and self.is_realisable

    def check_pairing(self) -> None:
        """Refuse a learner that needs uniform inputs or clean labels, if the setting lacks them."""
        name = type(self.learner).__name__
        if getattr(self.learner, "needs_uniform", False) and not self.marginal.is_uniform:
            raise InputError(f"{name} needs uniform inputs: use marginal=uniform")
        if getattr(self.learner, "needs_clean_labels", False) and not self.has_clean_labels:
            advice = "another instance" if isinstance(self.marginal, Instance) else "noise=none"
            raise InputError(f"{name} needs labels without noise: use {advice}")

    def clean_problem(self, config: Config) -> Problem:
        """Draw the concept, and leave its labels without noise."""
        return draw_concept(self.concept_class, self.target_class, self.marginal, config)

    def problem(self, config: Config) -> Problem:
        """Draw the concept and its noise.

        Parameters
        ----------
        config : dict
            Its `seed` fixes the draw.

        Returns
        -------
        Problem
            It has the drawn `concept`, gives `examples`, and measures `true_error`.
        """
        return self._draw(config).problem

    def opt(self, config: Config) -> Estimate:
        """Find the least true error of any concept in the class, on `problem(config)`.

        Parameters
        ----------
        config : dict
            Its `seed` fixes the problem, and its `opt_time_limit` bounds the search.

        Returns
        -------
        Estimate
            opt lies between its `low` and `high`. If `is_exact`, it is `value`.
        """
        return self._draw(config).opt

    def _draw(self, config: Config) -> Draw:
        options = {"seed": config["seed"], "opt_time_limit": opt_time_limit(config)}
        draw = Draw(self.concept_class, self.target_class, self.marginal, self.noise, options)
        return cached(draw)


def clean_problem(config: Config) -> Problem:
    """Draw a config's problem without noise, for a runner that needs no learner."""
    return draw_concept(*_classes(config), _build_checked(config, "marginal", Marginal), config)


def _classes(config: Config) -> tuple[ConceptClass, ConceptClass | None]:
    """Build the class that opt is over, and any other that the concept is drawn from."""
    concept_class = _build_checked(config, "concept", ConceptClass)
    if config.get("target") and config["target"] != config["concept"]:
        return concept_class, _build_checked(config, "target", ConceptClass)
    return concept_class, None


def _noise(config: Config) -> Noise | OutlierNoise:
    noise = build("noise", config["noise"])
    if not isinstance(noise, Noise | OutlierNoise):
        raise InputError(f"noise: {config['noise']['_target_']} has no flips or outliers method")
    return noise


def _is_silent(noise: Noise | OutlierNoise) -> bool:
    return isinstance(noise, NoNoise) or getattr(noise, "rate", None) == 0


def _build_checked(config: Config, group: str, kind: type) -> Any:
    """Build a group's component, and check that it is of the expected kind."""
    component = build(group, config[group])
    if not isinstance(component, kind):
        raise InputError(
            f"{group}: {config[group]['_target_']} is not a {kind.__module__}.{kind.__name__}"
        )
    return component


def learner_of(node: Config, concept_class: ConceptClass, n: int, epsilon: float) -> Any:
    """Build and check the learner of a config's `learner` node, for n bits."""
    learner = build("learner", resolve_degree(node, concept_class, n, epsilon))
    can_fit = hasattr(learner, "fit") or isinstance(learner, QueryLearner)
    if not (can_fit and hasattr(learner, "predict")):
        raise InputError(f"learner: {node['_target_']} has no fit or no predict method")
    if isinstance(learner, BitClassifier):
        learner.check(n)
    return learner
