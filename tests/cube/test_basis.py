import pickle
from itertools import combinations

import numpy as np
import pytest

from polyreg.cube.basis import Basis, count_monomials
from polyreg.errors import InputError


@pytest.mark.parametrize("n", range(7))
@pytest.mark.parametrize("degree", [0, 1, 2, 3, 6, 10**9])
def test_up_to_lists_all_sets_in_order(n, degree):
    expected = [S for size in range(min(n, degree) + 1) for S in combinations(range(n), size)]
    basis = Basis.up_to(n, degree)
    assert list(basis.monomials) == expected
    assert len(basis) == count_monomials(n, degree) == len(expected)
    assert basis.degree == min(n, degree)
    assert basis.is_closed
    assert basis.is_complete


def test_of_sorts_merges_and_adds_the_constant():
    basis = Basis.of(100_000, [(99_999, 2), [2, 99_999], np.array([7]), (3, 3), (0, 5)])
    assert basis.monomials == ((), (3,), (7,), (0, 5), (2, 99_999))
    assert not basis.is_closed
    assert pickle.loads(pickle.dumps(basis)).monomials == basis.monomials


def test_a_closed_basis_need_not_be_complete():
    basis = Basis.of(5, [(0,), (3,), (0, 3)])
    assert basis.is_closed
    assert not basis.is_complete


@pytest.mark.parametrize("monomials", [[(3,)], [(-1,)], [(0.5,)], [(True,)], [1], ["ab"], 2])
def test_bad_monomials_are_refused(monomials):
    with pytest.raises(InputError):
        Basis.of(3, monomials)


@pytest.mark.parametrize(("n", "degree"), [(287, 5), (10**6, 10**6), (10**30, 1)])
def test_huge_bases_are_refused_with_the_degree_that_fits(n, degree):
    with pytest.raises(InputError, match=r"degree \d would fit"):
        Basis.up_to(n, degree)
