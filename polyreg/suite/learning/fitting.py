"""Seeding any scikit-learn classifier, and checking what it predicts."""

from copy import deepcopy
from typing import Any

import numpy as np

from polyreg.concepts.base import Hypothesis
from polyreg.cube.bits import Bits, as_bits
from polyreg.errors import InputError


def seeded(template: Any, rng: np.random.Generator) -> Any:
    """Copy a learner, and set each `random_state` that the config left open from `rng`."""
    learner = deepcopy(template)
    if hasattr(learner, "get_params"):  # it also lists the parameters of a pipeline's steps
        for name, value in learner.get_params().items():
            if name.endswith("random_state") and value is None:
                learner.set_params(**{name: int(rng.integers(2**32))})
    return learner


def checked_predict(learner: Any) -> Hypothesis:
    """Wrap `predict` so that scores or signs raise an error, and are not measured as labels."""

    def predict(points: Bits) -> Bits:
        labels = as_bits(learner.predict(points), "predict(X)", ndim=1)
        if len(labels) != len(points):
            raise InputError(f"predict gave {len(labels)} labels for {len(points)} rows")
        return labels

    return predict
