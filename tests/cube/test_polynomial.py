import pickle

import numpy as np
import pytest

from polyreg.cube.bits import all_points
from polyreg.cube.polynomial import Polynomial
from polyreg.cube.sample import Sample
from polyreg.errors import InputError


@pytest.mark.parametrize("seed", range(20))
def test_parities_and_their_products_are_one_function(seed):
    rng, X = np.random.default_rng(seed), all_points(7)
    terms = {tuple(rng.permutation(7)[: rng.integers(7)]): rng.normal() for _ in range(8)}
    expected = sum(c * (-1.0) ** X[:, list(S)].sum(axis=1) for S, c in terms.items())
    polynomial = Polynomial.of_parities(7, terms)
    expanded = Polynomial.of_products(7, polynomial.coefficients)
    assert np.allclose(polynomial(X), expected)
    assert np.allclose(expanded(X), expected)
    assert np.allclose(polynomial.on(Sample.of(X, X[:, 0])), expected)
    assert np.allclose(pickle.loads(pickle.dumps(polynomial))(X), expected)
    assert polynomial.degree == expanded.degree == max(map(len, terms))


def test_printing_uses_products_and_drops_noise():
    xor = Polynomial.of_parities(3, {(): 0.5, (0, 1): -0.5 + 1e-11, (0, 1, 2): 1e-10})
    assert str(xor) == "x0 + x1 - 2*x0*x1"
    assert xor.format(["a", "b", "c"]) == "a + b - 2*a*b"
    assert xor.degree == 2
    assert str(Polynomial.of_products(2, {(): -1, (1,): 0.25})) == "-1 + 0.25*x1"
    assert str(Polynomial.of_products(2, {})) == "0"


def test_large_coefficients_keep_the_digits_that_their_difference_needs():
    steep = Polynomial.of_products(2, {(): 100, (0,): 1234567.25, (1,): -1234566.5})
    assert str(steep) == "100 + 1234567.25*x0 - 1234566.5*x1"


def test_no_rows_give_no_values():
    assert Polynomial.of_products(2, {(0,): 1})(np.zeros((0, 2))).shape == (0,)


def test_a_long_parity_evaluates_but_is_not_expanded():
    parity = Polynomial.of_parities(101, {tuple(range(101)): 1})
    assert parity(np.ones((1, 101))) == [-1]
    with pytest.raises(InputError, match="terms"):
        str(parity)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: Polynomial.of_products(2, {(0,): np.nan}),
        lambda: Polynomial.of_products(2, {(2,): 1}),
        lambda: Polynomial.of_parities(2, {(0, 0): 1}),
        lambda: Polynomial.of_products(2, {})([[0, 1, 0]]),
        lambda: Polynomial.of_products(2, {}).format(["a"]),
    ],
)
def test_mistakes_are_refused(mistake):
    with pytest.raises(InputError):
        mistake()
