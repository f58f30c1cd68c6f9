from math import ceil, log

import numpy as np
import pytest

from polyreg.theory import ding


@pytest.mark.parametrize("epsilon", [0.01, 0.1, 0.9])
@pytest.mark.parametrize("delta", [1e-6, 0.05, 0.5])
def test_the_draws_are_the_fewest_that_suffice(epsilon, delta):
    draws = ding.threshold_draws(epsilon, delta)
    assert (1 + epsilon) ** -draws <= delta < (1 + epsilon) ** (1 - draws)
    assert draws <= ceil((1 + 1 / epsilon) * log(1 / delta))


def test_the_formulas_at_round_numbers():
    assert ding.circuit_vc_dimension(10, 8) == 240
    assert ding.chernoff_cutoff(np.array([3.0]), np.exp(-4)) == pytest.approx(3 + 6)
    assert ding.bernstein_cutoff(np.array([3.0]), np.exp(-6)) == pytest.approx(3 + 6 + 2)
    assert ding.uniform_convergence_examples(1, 0.5, 0.5) == ceil(256 * log(24**2 * 8))
    assert ding.agnostic_examples(55, 0.1, 0.05) == ceil(57_600 * (112 * log(360) + log(240)))
