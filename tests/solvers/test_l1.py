"""The L1 solver against HiGHS, against known optima, and against the laws that it must obey."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.optimize import linprog

from polyreg.cube.basis import Basis
from polyreg.cube.bits import all_points, random_points
from polyreg.cube.moments import Design
from polyreg.cube.sample import Sample
from polyreg.errors import InputError, SolverError
from polyreg.solvers import l1
from polyreg.solvers.l1 import ACCURACY, MAX_GAP, l1_basis, solve_l1
from polyreg.solvers.regression import cholesky, spaces
from polyreg.solvers.regression.certificate import prove
from polyreg.solvers.regression.spaces import ColumnSpace, MixedSpace, RowSpace


@pytest.fixture(params=["unboxed", "boxed", "unboxed, with the shortcuts of large fits"])
def box(request, monkeypatch):
    """The value of `box`, for each of the three ways through the solver."""
    if "shortcuts" in request.param:
        monkeypatch.setattr(l1, "LARGE", 0)
        monkeypatch.setattr(l1, "ROWS_PER_COLUMN", 1)
    return request.param == "boxed"


def random_problem(seed, lopsided=False):
    """Rows, labels, weights and a basis; often biased, dependent, wide or not closed."""
    rng = np.random.default_rng(seed)
    n, m = int(rng.choice([2, 3, 5, 6, 8, 70])), int(rng.choice([4, 30, 90, 150]))
    X = (rng.random((m, n)) < rng.choice([0.5, 0.2])).astype(np.uint8)
    if n > 3 and rng.random() < 0.4:
        X[:, 0], X[:, 2] = X[:, 1] ^ rng.integers(2), rng.integers(2)
    y = (X[:, :2].all(axis=1) ^ X[:, -1]) ^ (rng.random(m) < rng.choice([0, 0.1, 0.5]))
    weights = [np.ones(m), rng.integers(1, 4, m), rng.uniform(0.1, 1, m)][rng.integers(3)]
    if lopsided:
        weights = 10 ** rng.uniform(-rng.choice([6, 12, 30]), 0, m)
    if rng.random() < 0.35:
        basis = Basis.of(n, [rng.integers(n, size=rng.integers(1, 4)) for _ in range(20)])
    else:
        basis = Basis.up_to(n, 1 if n > 8 else int(rng.integers(4)))
    return X, y, weights, basis


def products(X, basis):
    return np.array([X[:, list(S)].all(axis=1) for S in basis.monomials], float).T


def highs_objective(X, y, weights, basis, box):
    """The LP on the rows as given: unmerged, in 0/1 products. Masses are scaled up."""
    A, masses = products(X, basis), 1e4 * weights / weights.sum()
    if not box:
        bounds, zeros = np.column_stack([-masses, masses]), np.zeros(len(basis))
        options = {"presolve": False}  # presolve calls tiny bounds infeasible
        return -linprog(-1.0 * y, A_eq=A.T, b_eq=zeros, bounds=bounds, options=options).fun / 1e4
    limits = np.repeat([1, 0], len(A))
    result = linprog(masses * (1 - 2.0 * y) @ A, np.vstack([A, -A]), limits, bounds=(None, None))
    return (result.fun + masses @ y) / 1e4


@pytest.mark.parametrize("lopsided", [False, True])
def test_the_objective_and_the_bound_agree_with_highs(box, lopsided):
    for seed in range(100 if lopsided else 200):
        X, y, weights, basis = random_problem(seed, lopsided)
        sample = Sample.of(X, y, weights)
        fit, optimum = solve_l1(sample, basis, box), highs_objective(X, y, weights, basis, box)
        assert fit.objective == pytest.approx(optimum, abs=2e-7), seed
        assert fit.objective - MAX_GAP <= fit.lower_bound <= optimum + 1e-9, seed
        values = fit.polynomial(X)
        assert np.average(abs(values - y), weights=weights) == pytest.approx(fit.objective), seed
        assert np.allclose(fit.values, fit.polynomial.on(sample)), seed
        assert abs(fit.dual @ products(sample.points, basis)).max() < 1e-12, seed
        assert box or (abs(fit.dual) <= sample.zeros + sample.ones).all(), seed
        assert not box or abs(values - 0.5).max() <= 0.5 + 1e-12, seed


def test_a_spoilt_dual_vector_still_gives_a_true_bound(box):
    for seed in range(40):
        X, y, weights, basis = random_problem(seed)
        sample = Sample.of(X, y, weights)
        fit = solve_l1(sample, basis, box)
        space = l1.space_of(Design(sample.words, basis, parities=basis.is_closed))
        masses = sample.zeros, sample.ones
        for share in (1e-9, 1e-3, 1):  # of a vector whose naive bound is 1/2 on clean labels
            dual = (1 - share) * fit.dual + share * (sample.ones - sample.zeros)
            assert prove(*masses, space, box, dual).bound <= fit.objective + 1e-13, seed


@pytest.mark.parametrize(
    ("box", "objective", "text"), [(True, 0.29, "x0"), (False, 0.01, "x0 + x1")]
)
def test_the_box_changes_the_fit_of_or(box, objective, text):
    sample = Sample.of(all_points(2), [0, 1, 1, 1], [0.40, 0.30, 0.29, 0.01])
    fit = solve_l1(sample, l1_basis(2, 1), box)
    assert fit.objective == pytest.approx(objective, abs=1e-8)
    assert str(fit.polynomial) == text


@pytest.mark.parametrize(
    ("X", "y", "degree", "objective"),
    [
        (np.vstack([np.eye(3)] * 2), [0, 1, 1, 0, 1, 0], 1, 1 / 6),
        (random_points(10, 48, np.random.default_rng(0)), [0, 1] * 5, 2, 0),
        ([[0], [0], [1], [1]], [0, 1, 0, 1], 1, 1 / 2),
        (all_points(4), all_points(4).sum(axis=1) % 2, 3, 1 / 2),
        ([[1, 0]], [1], 2, 0),
    ],
)
def test_degenerate_samples(X, y, degree, objective, box):
    sample = Sample.of(X, y)
    fit = solve_l1(sample, l1_basis(sample.n, degree), box)
    assert [fit.objective, fit.lower_bound] == pytest.approx([objective] * 2, abs=1e-8)
    if objective == 1 / 2:
        assert fit.values == pytest.approx(0.5, abs=1e-12)


def test_many_rows_of_few_bits(box):
    X = random_points(200_000, 8, np.random.default_rng(0))
    assert str(solve_l1(Sample.of(X, X[:, 3]), l1_basis(8, 1), box).polynomial) == "x3"


@pytest.mark.parametrize(
    ("n", "a", "c", "z"), [(3, 51, 100, 300), (5, 6, 11, 100), (21, 6, 11, 200)]
)
def test_values_of_one_half_land_within_the_accuracy(n, a, c, z, box):
    """The optimum is (x_1 + ... + x_n) / (n - 1), which is 1/2 on each run of (n - 1) / 2 ones."""
    runs = [np.roll(np.arange(n) < n // 2, shift) for shift in range(n)]
    X = np.vstack([np.zeros(n), 1 - np.eye(n), runs])
    sample = Sample.of(X, [0] + [1] * n + [0] * n, [z] + [a] * n + [c] * n)
    values = solve_l1(sample, l1_basis(n, 1), box).polynomial(X)
    assert values == pytest.approx(X.sum(axis=1) / (n - 1), abs=ACCURACY / 10)


def test_column_order_flipped_bits_and_swapped_labels_change_nothing(box):
    for seed in [*range(150), 673, 1764, 2417, 2908]:  # the last have very flat optima
        X, y, weights, basis = random_problem(seed)
        rng, n = np.random.default_rng(seed), basis.n
        order = rng.permutation(n)
        flips = rng.integers(2, size=n) * basis.is_closed  # only then do they keep the span
        moved = Basis.of(n, [np.argsort(order)[list(S)] for S in basis.monomials])
        first = solve_l1(Sample.of(X, y, weights), basis, box).polynomial
        second = solve_l1(Sample.of(X[:, order] ^ flips, 1 - y, weights), moved, box).polynomial
        tried = np.vstack([X, random_points(20, n, rng)])
        assert abs(1 - second(tried[:, order] ^ flips) - first(tried)).max() < ACCURACY / 20, seed


@pytest.mark.parametrize(("n", "degree", "rows"), [(16, 2, 200), (16, 3, 600), (20, 2, 2000)])
@pytest.mark.parametrize("copies", [0, 1, 6])
def test_ties_survive_on_a_large_flat_set_of_optima(n, degree, rows, copies, box):
    """Swapping x0 and x1 swaps the labels, so p is 1/2 wherever they are equal."""
    rng = np.random.default_rng(2 * rows)
    X, swap = random_points(rows, n, rng), [1, 0, *range(2, n)]
    y = np.where(X[:, 0], X[:, 2] & X[:, 3], X[:, 4]) ^ (rng.random(rows) < 0.1)
    columns = [*range(n), *range(2, 2 + copies)]
    sample = Sample.of(np.vstack([X, X[:, swap]])[:, columns], np.concatenate([y, 1 - y]))
    tied = np.vstack([X, random_points(500, n, rng)])
    tied[:, 1] = tied[:, 0]
    values = solve_l1(sample, l1_basis(n + copies, degree), box).polynomial(tied[:, columns])
    assert values == pytest.approx(0.5, abs=ACCURACY / 20)


def test_a_noisy_sample_prints_its_concept_and_no_noise(box):
    rng = np.random.default_rng(0)
    X = random_points(3000, 16, rng)
    y = np.where(X[:, 0], X[:, 2] & X[:, 3], X[:, 4]) ^ (rng.random(3000) < 0.1)
    assert (
        str(solve_l1(Sample.of(X, y), l1_basis(16, 3), box).polynomial) == "x4 - x0*x4 + x0*x2*x3"
    )


def mixed_space(design):
    return MixedSpace(design, RowSpace(design))


@pytest.mark.parametrize("space", [ColumnSpace, RowSpace, mixed_space])
def test_the_coefficients_are_the_shortest_with_that_fit(space, box, monkeypatch):
    monkeypatch.setattr(l1, "space_of", space)
    for seed in range(60):
        X, y, weights, basis = random_problem(seed)
        sample = Sample.of(X, y, weights)
        fit = solve_l1(sample, basis, box)
        A = Design(sample.words, basis, parities=basis.is_closed).rows(0, len(sample))
        shortest = np.linalg.lstsq(A, fit.values - 0.5, rcond=1e-10)[0]
        shortest[0] += 0.5
        assert fit.polynomial.weights == pytest.approx(shortest, abs=1e-8), seed


@pytest.mark.parametrize("examples", [None, 10**9])
@pytest.mark.parametrize(("n", "degree", "bias"), [(9, 4, 0.001), (10, 4, 0.01), (13, 3, 0.05)])
def test_strongly_biased_populations(n, degree, bias, examples, box):
    """Under label noise alone, nothing beats a concept that lies in the basis."""
    X = all_points(n)
    concept, masses = X[:, :3].sum(axis=1) % 2, np.where(X, bias, 1 - bias).prod(axis=1)
    masses = np.array([masses * np.where(concept == label, 0.9, 0.1) for label in (0, 1)])
    if examples:
        masses = np.random.default_rng(n).multinomial(examples, masses.ravel()).reshape(2, -1)
    sample = Sample.merged(X, *masses)
    fit = solve_l1(sample, l1_basis(n, degree), box)
    assert fit.objective == pytest.approx(sample.error(sample.points[:, :3].sum(1) % 2), abs=2e-7)


def test_light_points_do_not_hold_up_the_method():
    X, rng = all_points(14), np.random.default_rng(0)
    masses, ones = np.where(X, 0.1, 0.9).prod(axis=1), rng.random(len(X))
    basis = Basis.up_to(14, 2)
    assert (
        solve_l1(Sample.merged(X, masses * (1 - ones), masses * ones), basis, False).iterations < 60
    )


@pytest.mark.parametrize("bias", [0.02, 0.05, 0.1])
def test_the_bound_survives_large_values_at_light_points(bias):
    X = all_points(12)
    concept = X[:, :2].all(axis=1) | X[:, 2:5].all(axis=1) | (X[:, 5:].sum(axis=1) % 2 == 1)
    masses, ones = np.where(X, bias, 1 - bias).prod(axis=1), np.where(concept, 0.9, 0.1)
    fit = solve_l1(Sample.merged(X, masses * (1 - ones), masses * ones), l1_basis(12, 4), False)
    assert abs(fit.values).max() > 10
    assert fit.gap <= MAX_GAP


def test_rows_that_span_are_found_however_rare(monkeypatch):
    monkeypatch.setattr(spaces, "ROW_BATCH", 16)
    rng = np.random.default_rng(0)
    X = rng.random((3000, 14)) < np.repeat([0.5, 0.001], 7)
    design = Design(Sample.of(X, X[:, 0]).words, l1_basis(14, 2), parities=True)
    rank = np.linalg.matrix_rank(design.rows(0, 3000))
    assert spaces._spanning_rows(design).rank == rank < len(design.basis)


def test_one_hot_columns_with_slightly_more_rows_than_monomials():
    rng = np.random.default_rng(0)
    levels = rng.integers(2, size=(1500, 12))
    X = np.hstack([levels, 1 - levels, levels, np.zeros_like(levels)])
    y = rng.random(1500) < 0.2 + 0.6 * levels[:, 0] * levels[:, 1]
    wide, plain = (solve_l1(Sample.of(Z, y), l1_basis(Z.shape[1], 2), False) for Z in (X, levels))
    assert wide.objective == pytest.approx(plain.objective, abs=MAX_GAP)


def test_a_fit_without_a_proof_raises(monkeypatch):
    monkeypatch.setattr(l1, "MAX_ITERATIONS", 1)
    monkeypatch.setattr(l1, "CONVERGED", 1)
    with pytest.raises(SolverError, match="gap"):
        solve_l1(Sample.of(all_points(2), [0, 1, 1, 1], [40, 30, 29, 1]), l1_basis(2, 1), False)


def staircase(n):
    """With the zero row, any labels can be met, by coefficients that grow exponentially in n."""
    return np.vstack([np.zeros(n), sum(np.eye(n, k=-k) for k in (0, 1, 3))])


STAIRCASES = {
    "square": lambda X: X,
    "transposed": lambda X: np.vstack([X[0], X[1:].T]),
    "wide": lambda X: np.hstack([X, X]),
    "tall": lambda X: block_diag(X, all_points(3)[1:]),
    "tall and dependent": lambda X: block_diag(X, np.tile(all_points(3)[1:], 2)),
}


@pytest.mark.parametrize("shape", STAIRCASES)
@pytest.mark.parametrize("n", [10, 25, 35, 40, 50, 60, 100, 200])
def test_nearly_dependent_columns_are_fitted_or_refused(n, shape, box):
    X, y = STAIRCASES[shape](staircase(n)), np.zeros(n + 8)
    y[1 : n + 1] = np.random.default_rng(1).integers(2, size=n)
    try:
        fit = solve_l1(Sample.of(X, y[: len(X)]), l1_basis(X.shape[1], 1), box)
    except SolverError:
        assert n > 25
    else:
        assert fit.lower_bound == 0
        assert fit.objective <= MAX_GAP


def test_the_refusal_names_the_cause(box):
    sample = Sample.of(staircase(80), np.random.default_rng(1).integers(2, size=81))
    with pytest.raises(SolverError, match="nearly dependent"):
        solve_l1(sample, l1_basis(80, 1), box)


@pytest.mark.parametrize("space", [ColumnSpace, RowSpace])
def test_a_space_is_reliable_only_with_its_true_rank(space, monkeypatch):
    rng = np.random.default_rng(0)
    X = np.eye(3, dtype=np.uint8)[rng.integers(3, size=(300, 7))].reshape(300, -1)
    design = Design(Sample.of(X, X[:, 0]).words, l1_basis(21, 2), parities=True)
    assert space(design).rank == 1 + 7 * 2 + 21 * 4
    assert space(design).is_reliable
    monkeypatch.setattr(cholesky, "RANK_TOLERANCE", 0.2)
    assert space(design).rank < 99
    assert not space(design).is_reliable


def test_large_bases_are_refused_with_the_count_and_the_degree_that_fits():
    with pytest.raises(InputError, match=r"15,948,861,216 monomials.*degree 2 would fit"):
        l1_basis(287, 5)
    with pytest.raises(InputError, match=r"20,101 monomials.*degree 1 would fit"):
        l1_basis(200, 2, rows=17_000)
    X = random_points(17_000, 200, np.random.default_rng(0))
    with pytest.raises(InputError, match=r"20,101 monomials.*degree 1 would fit"):
        solve_l1(Sample.of(X, X[:, 0]), l1_basis(200, 2), False)
    with pytest.raises(InputError, match="200 columns"):
        solve_l1(Sample.of(X, X[:, 0]), l1_basis(3, 2), False)
