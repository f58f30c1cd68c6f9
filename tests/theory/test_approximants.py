from fractions import Fraction
from itertools import product
from math import prod

import numpy as np
import pytest

from polyreg import DNFs, InputError, approximate_degree
from polyreg.concepts.dnf import DNF
from polyreg.cube.bits import all_points
from polyreg.theory.approximants import (
    Recipe,
    and_error,
    and_values,
    dnf_degree,
    dnf_degree_bound,
    dnf_recipe,
    or_values,
)
from polyreg.theory.composition import Approximant


@pytest.mark.parametrize(
    ("width", "degree"), [(1, 0), (5, 3), (5, 9), (40, 7), (300, 0), (300, 21)]
)
def test_and_has_its_degree_and_its_error(width, degree):
    values = and_values(width, degree)
    assert not np.diff(values, degree + 1).any()
    assert max(abs(value - (k == 0)) for k, value in enumerate(values)) == and_error(width, degree)


@pytest.mark.parametrize("error", [0.45, 0.1, 1e-4])
def test_the_degree_rises_with_the_class_and_stays_under_its_bounds(error):
    terms, widths = (1, 2, 3, 9, 300), (1, 2, 7, 40, 256, 257, 2000)
    degrees = np.array([[dnf_degree(s, w, error) for w in widths] for s in terms])
    assert (np.diff(degrees, axis=0) >= 0).all()
    assert (np.diff(degrees, axis=1) >= 0).all()
    for (s, w), degree in zip(product(terms, widths), degrees.flat, strict=True):
        assert degree <= min(s * w, dnf_degree_bound(s, w, error))
        assert float(dnf_recipe(s, w, error).error) <= error


@pytest.mark.parametrize("seed", range(24))
def test_any_formula_is_within_its_recipe(seed):
    rng, error = np.random.default_rng(seed), Fraction(1, (3, 10, 40)[seed % 3])
    widths = rng.integers(1, 9, seed % 4 + 1).tolist()
    formula = DNF(tuple(DNFs(1, width).sample(8, rng).terms[0] for width in widths))
    approximant = Approximant.of(formula, error)
    degree, measured = approximant.measure()
    assert measured <= approximant.recipe.error <= error
    assert approximate_degree(formula(all_points(8)), measured) <= degree
    assert degree <= approximant.recipe.degree


def test_the_values_are_those_of_the_definition():
    formula = DNF((((0, 1), (1, 0), (2, 1)), ((1, 1), (3, 1)), ((0, 0), (2, 1), (3, 0))))
    outer = or_values(3, 2)
    values = Approximant(formula, Recipe(2, 2, Fraction(1)))(all_points(4))
    for x, value in zip(all_points(4).tolist(), values, strict=True):
        inner = [and_values(len(t), 2)[sum(x[j] != b for j, b in t)] for t in formula.terms]
        assert value == sum(
            outer[sum(bits)] * prod(z if b else 1 - z for z, b in zip(inner, bits, strict=True))
            for bits in product((0, 1), repeat=3)
        )


@pytest.mark.parametrize(
    "terms", [(), ((),), ((), ()), ((), ((900, 1),)), (((0, 0), (0, 1)),)], ids=str
)
def test_constant_formulas(terms):
    assert Approximant.of(DNF(terms), 0.01).measure() == (0, 0)


def test_edges_and_refusals():
    assert (dnf_degree(3, 4, 0), dnf_degree(3, 4, 0.5), dnf_degree(1, 256, 0.01)) == (12, 0, 40)
    for arguments in [(-1, 2, 0.1), (2, 1.5, 0.1), (2, 10**9, 0.1), (2, 2, 1e-300), (2, 2, None)]:
        with pytest.raises(InputError):
            dnf_degree(*arguments)
    wide = Approximant.of(DNFs(1, 30).sample(30, np.random.default_rng(0)), 0.1)
    with pytest.raises(InputError, match="limit is 16"):
        wide.measure()
    with pytest.raises(InputError, match="columns"):
        wide(all_points(3))
