import numpy as np
import pytest

from polyreg.concepts.counting import AtLeast
from polyreg.errors import InputError
from polyreg.learners.l1_polynomial import L1PolynomialClassifier
from polyreg.problems.ring import Ring


@pytest.mark.parametrize("box", [True, False])
@pytest.mark.parametrize(("n", "run", "j"), [(4, 0.5, 2), (7, 0.5, 4), (10, 0.7, 7), (70, 0.5, 35)])
def test_the_fit_and_opt_are_as_documented(n, run, j, box):
    X, masses = Ring(n, run).support()
    y = AtLeast(-1).sample(n, None)(X)
    learner = L1PolynomialClassifier(1, box=box, threshold="half").fit(X, y, masses)
    assert learner.polynomial_(X) == pytest.approx(X.sum(axis=1) / (n - 1), abs=1e-6)

    literals = np.column_stack([X, 1 - X, 0 * y, 0 * y + 1])
    opt = (masses @ (literals != y[:, None])).min()
    ratio = masses @ (learner.predict(X) != y) / opt
    assert ratio == pytest.approx(n / (j + 1.25 * j / (n - 1)))


@pytest.mark.parametrize("arguments", [(2,), (10**6,), (10, 1.0), (10, 0.5, -2), (10, "long")])
def test_bad_rings_are_refused(arguments):
    with pytest.raises(InputError):
        Ring(*arguments)
