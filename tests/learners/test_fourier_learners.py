import numpy as np
import pytest

from polyreg import FourierClassifier, InputError, LowDegreeClassifier
from polyreg.cube.bits import all_points, random_points

X3 = all_points(3)
MAJORITY = (X3.sum(axis=1) >= 2).astype(int)
TEXTBOOK = {(0,): 0.5, (1,): 0.5, (2,): 0.5, (0, 1, 2): -0.5}


def nonzero(model):
    return {S: value for S, value in model.coefficients_.items() if value}


@pytest.mark.parametrize("n", [5, 70])
def test_estimates_are_weighted_sample_means(n):
    rng = np.random.default_rng(n)
    X, y, w = random_points(300, n, rng), rng.integers(2, size=300), rng.integers(4, size=300)
    model = LowDegreeClassifier(2).fit(X, y, w)
    assert len(model.coefficients_) == 1 + n + n * (n - 1) // 2
    expansion = np.zeros(300)
    for S, estimate in model.coefficients_.items():
        parity = (-1.0) ** X[:, list(S)].sum(axis=1)
        assert estimate == pytest.approx(np.average((-1.0) ** y * parity, weights=w), abs=1e-12)
        expansion += estimate * parity
    assert model.polynomial_(X) == pytest.approx((1 - expansion) / 2)
    assert (model.predict(X) == (expansion <= 1e-9)).all()


@pytest.mark.parametrize(
    ("X", "y"),
    [
        (X3, MAJORITY),
        (1 - 2 * X3.astype(int), 1 - 2 * MAJORITY),
        (X3.astype(bool), np.array(["no", "yes"])[MAJORITY]),
    ],
)
def test_majority_has_its_textbook_coefficients_in_every_coding(X, y):
    model = LowDegreeClassifier(3).fit(X, y)
    assert nonzero(model) == TEXTBOOK
    assert (model.predict(X) == y).all()
    assert model.polynomial_(X) == pytest.approx(1.0 * (y == model.classes_[1]))


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_constant_sign_is_expanded_as_given(sign):
    model = LowDegreeClassifier(1).fit(1 - 2 * X3.astype(int), [sign] * 8)
    assert nonzero(model) == {(): sign}


def test_a_tie_is_labelled_one():
    assert LowDegreeClassifier(2).fit(X3, X3.sum(axis=1) % 2).predict(X3).all()


def test_a_collection_gets_no_constant_that_it_does_not_hold():
    both = X3[:, 0] & X3[:, 1]
    model = FourierClassifier([(1, 0), [0]]).fit(X3, both)
    assert model.coefficients_ == {(0,): 0.5, (0, 1): -0.5}
    assert model.polynomial_(X3).mean() == 0.5
    assert model.set_params(collection=[()]).fit(X3, both).coefficients_ == {(): 0.5}


@pytest.mark.parametrize(
    "model",
    [
        LowDegreeClassifier(-1),
        FourierClassifier([(3,)]),
        FourierClassifier([0, 1]),
        FourierClassifier(iter([(0,)])),
    ],
)
def test_bad_parameters_are_refused(model):
    with pytest.raises(InputError):
        model.fit(X3, MAJORITY)
