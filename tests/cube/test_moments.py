"""Every method of the engine against the matrix written out from its definition."""

from itertools import combinations

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from polyreg.cube import moments
from polyreg.cube.basis import Basis
from polyreg.cube.bits import pack, random_points
from polyreg.cube.kernels import histograms, strips, threads
from polyreg.cube.kernels.covers import Cover, cheapest_cover
from polyreg.cube.moments import Design
from polyreg.errors import InputError

BASES = {
    "complete": Basis.up_to(11, 2),
    "odd": Basis.of(9, [(0, 8), (1, 2), (2, 8), (3, 4), (5,), (6, 7)]),
    "across words": Basis.of(200, combinations([0, 62, 63, 64, 65, 127, 128, 199], 2)),
}
METHODS = {
    "strips": lambda n, k: None,
    "one table": lambda n, k: Cover(n, k, blocks=k),
    "blocks": lambda n, k: Cover(n, k, blocks=k + 2),
    "single variables": lambda n, k: Cover(n, k, blocks=n),
    "binary hyperplanes": lambda n, k: Cover(n, k, q=2),
    "ternary hyperplanes": lambda n, k: Cover(n, k, q=3),
}


def check_against_the_definition(basis, rows, parities):
    rng = np.random.default_rng(rows)
    X = random_points(rows, basis.n, rng)
    columns = [X[:, list(S)] for S in basis.monomials]
    A = np.array([(-1.0) ** c.sum(axis=1) if parities else c.all(axis=1) for c in columns], float).T
    design = Design(pack(X), basis, parities=parities)
    for _ in range(3):  # later passes use what earlier ones kept
        g, v = rng.normal(size=len(basis)), rng.random(rows)
        assert np.allclose(design.values(g), A @ g)
        assert np.allclose(design.moments(v), v @ A)
        if len(basis) < 700:
            assert np.allclose(np.tril(design.gram(v)), np.tril(A.T * v @ A))
    assert np.array_equal(design.rows(1, rows + 5), A[1:])
    if rows < 1000:
        assert np.array_equal(np.tril(design.kernel()), np.tril(A @ A.T))


@pytest.mark.parametrize("keep", [True, False])
@pytest.mark.parametrize("parities", [True, False])
@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("basis", BASES)
def test_each_method(basis, method, parities, keep, monkeypatch):
    monkeypatch.setattr(moments, "ENTRY_COST", 1e9)
    monkeypatch.setattr(moments, "cheapest_cover", lambda n, k, _: (0, METHODS[method](n, k)))
    monkeypatch.setattr(strips, "TILE_POINTS", 20)
    monkeypatch.setattr(strips, "TILE_MONOMIALS", 32)
    if not keep:
        monkeypatch.setattr(strips, "MAX_CACHED_ENTRIES", 0)
        monkeypatch.setattr(histograms, "MAX_CACHED_CELLS", 0)
    check_against_the_definition(BASES[basis], 90, parities)


@pytest.mark.parametrize("parities", [True, False])
@pytest.mark.parametrize(
    ("n", "degree", "rows"),
    [(0, 0, 1), (3, 0, 9), (5, 5, 3000), (18, 3, 2500), (30, 2, 5000), (70, 1, 3000), (90, 2, 50)],
)
def test_the_method_chosen_by_cost(n, degree, rows, parities):
    check_against_the_definition(Basis.up_to(n, degree), rows, parities)


@pytest.mark.parametrize("parities", [True, False])
def test_scattered_sets_of_many_variables(parities):
    rng = np.random.default_rng(0)
    sets = [rng.integers(100_000, size=size) for size in [1, 2, 3, 70] * 20]
    check_against_the_definition(Basis.of(100_000, sets), 60, parities)


@pytest.mark.parametrize(("n", "k"), [(5, 5), (20, 6), (30, 4), (40, 4), (64, 2), (60, 3)])
def test_chosen_covers_hold_every_set(n, k):
    holds = cheapest_cover(n, k, 50_000)[1].incidence
    sets = np.array(list(combinations(range(n), k)))
    assert np.bitwise_and.reduce(pack(holds.T)[sets], axis=1).any(axis=1).all()


def test_a_cover_has_no_empty_group():
    cover = Cover(16, 2, q=5)
    assert len(cover.incidence) < cover.groups  # some hyperplane holds no variable
    assert cover.incidence.any(axis=1).all()


@pytest.mark.parametrize("method", ["strips", "blocks"])
def test_threads_share_the_work_up_to_the_limit_of_blas(method, monkeypatch):
    monkeypatch.setattr(threads, "MIN_SHARE", 1e-9)
    monkeypatch.setattr(histograms, "BATCH_COST", 1)
    monkeypatch.setattr(moments, "ENTRY_COST", 1e9)
    monkeypatch.setattr(moments, "cheapest_cover", lambda n, k, _: (0, METHODS[method](n, k)))
    for limit in (1, 3):
        with threadpool_limits(limit):
            assert len(threads.share_out(list, range(9), cost=1)) == limit
            check_against_the_definition(BASES["complete"], 90, parities=True)


@pytest.mark.parametrize("rows", [1, 65, 17_000])
@pytest.mark.parametrize(
    "basis",
    [
        *BASES.values(),
        Basis.up_to(3, 0),
        Basis.up_to(6, 6),
        Basis.of(9, [(1,), (1, 2), (1, 2, 3), (1, 2, 4), (1, 2, 4, 5, 6), (2, 3, 4, 5, 6)]),
    ],
)
def test_counted_estimates_are_the_means_of_the_parities(basis, rows):
    X = random_points(rows, basis.n + 1, np.random.default_rng(rows))
    expected = [np.mean(1 - 2.0 * (X[:, [*S, -1]].sum(axis=1) % 2)) for S in basis.monomials]
    found = moments.fourier_estimates(X[:, :-1].copy(), X[:, -1].copy(), basis)
    assert found.tolist() == expected


def test_wrong_shapes_never_reach_the_compiled_loops():
    words = np.zeros((4, 1), np.uint64)
    with pytest.raises(InputError):
        Design(words, Basis.up_to(65, 1), parities=True)
    design = Design(words, Basis.up_to(2, 1), parities=True)
    for product in (design.values, design.moments, design.gram):
        with pytest.raises(InputError):
            product(np.ones(2))
