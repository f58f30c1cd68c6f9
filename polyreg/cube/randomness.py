"""The `random_state` that users give."""

import numpy as np

from polyreg.errors import InputError

RandomState = int | np.random.Generator | None


def generator(random_state: RandomState) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise InputError(
            f"random_state must be None, a seed or a Generator, not {random_state!r}"
        ) from None
