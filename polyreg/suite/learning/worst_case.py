"""Aiming the search of `problems/worst_case.py` at the learner of a config."""

from functools import partial
from typing import Any

import numpy as np

from polyreg.concepts.base import Hypothesis
from polyreg.errors import InputError
from polyreg.learners.common.classifier import BitClassifier
from polyreg.problems.examples import Examples, check_sample_size
from polyreg.problems.worst_case import WorstCase
from polyreg.suite.components import build
from polyreg.suite.job import Config
from polyreg.suite.learning.access import fit_arguments
from polyreg.suite.learning.fitting import checked_predict, seeded
from polyreg.suite.setting import learner_of


def against(learner: Config, concept: Config, n: int, epsilon: float, **search: Any) -> WorstCase:
    """Build the search against a `learner` node. `concept` and `epsilon` settle its degree."""
    template = learner_of(learner, build("concept", concept), n, epsilon)
    if not hasattr(template, "fit"):
        raise InputError("the learner under attack must learn from examples, not from queries")
    worst_case = WorstCase(n, partial(_fit, template), **search)
    if not isinstance(template, BitClassifier):  # it gets one row for each example
        check_sample_size(worst_case.examples, n)
    return worst_case


def _fit(template: Any, examples: Examples, rng: np.random.Generator) -> Hypothesis:
    learner = seeded(template, rng)
    learner.fit(*fit_arguments(learner, examples, rng))
    return checked_predict(learner)
