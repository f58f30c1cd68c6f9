"""The two shortcuts of large unboxed fits: the warm start, and fixing the signs of residuals."""

import numpy as np
import pytest
from scipy.optimize import linprog

from polyreg.cube.basis import Basis
from polyreg.cube.bits import random_points
from polyreg.cube.sample import Sample
from polyreg.solvers import l1
from polyreg.solvers.regression import preprocessing
from polyreg.solvers.regression.programs import UnboxedProgram


@pytest.fixture
def events(monkeypatch):
    """Take the shortcuts on samples of any size, and record how each guess of the signs ended."""
    events, resume_from = [], UnboxedProgram.resume_from

    def solve_reduced(*arguments):
        spent, solution = preprocessing.solve_reduced(*arguments)
        events.append("held" if solution else "given up")
        return spent, solution

    def go_back(*arguments):
        events.append("wrong")
        resume_from(*arguments)

    monkeypatch.setattr(l1, "LARGE", 0)
    monkeypatch.setattr(l1, "solve_reduced", solve_reduced)
    monkeypatch.setattr(UnboxedProgram, "resume_from", go_back)
    return events


def noisy_halfspace(seed, rows, n):
    rng = np.random.default_rng(seed)
    X = random_points(rows, n, rng)
    return X, (((X - 0.5) @ rng.normal(size=n) > 0) ^ (rng.random(rows) < 0.1)).astype(int)


def check_against_highs(seed):
    X, y = noisy_halfspace(seed, 1500, 13)  # some points get both labels
    if seed % 2:
        X[:, 0] = X[:, 1]
    fit = l1.solve_l1(Sample.of(X, y), Basis.up_to(13, 1), box=False)
    A = np.column_stack([np.ones(1500), X])
    optimum = -linprog(-y, A_eq=A.T, b_eq=np.zeros(14), bounds=(-1, 1)).fun / 1500
    assert np.abs(fit.polynomial(X) - y).mean() == pytest.approx(optimum, rel=0, abs=l1.MAX_GAP)
    assert optimum - 2 * l1.MAX_GAP <= fit.lower_bound <= optimum + 1e-12


def test_a_good_guess_gives_the_optimum(events):
    for seed in range(8):
        check_against_highs(seed)
    assert "held" in events


def test_a_rash_guess_is_mended(events, monkeypatch):
    monkeypatch.setattr(preprocessing, "LARGE_RESIDUAL", 2)
    for seed in range(8):
        check_against_highs(seed)
    assert "wrong held" in " ".join(events)


def test_the_warm_start_saves_iterations_and_gives_the_same_fit(monkeypatch):
    sample, basis = Sample.of(*noisy_halfspace(0, 8000, 20)), Basis.up_to(20, 2)
    warm = l1.solve_l1(sample, basis, box=False)
    monkeypatch.setattr(l1, "LARGE", np.inf)
    cold = l1.solve_l1(sample, basis, box=False)
    assert warm.iterations < cold.iterations
    assert warm.values == pytest.approx(cold.values, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_the_warm_start_keeps_ties(seed):
    """Swapping x0 and x1 swaps the labels, so p is 1/2 wherever they are equal."""
    rng = np.random.default_rng(seed)
    X, swap = random_points(1100, 14, rng), [1, 0, *range(2, 14)]
    y = np.where(X[:, 0], X[:, 2] & X[:, 3], X[:, 4]) ^ (rng.random(1100) < 0.2)
    sample = Sample.of(np.vstack([X, X[:, swap]]), np.concatenate([y, 1 - y]))
    polynomial = l1.solve_l1(sample, Basis.up_to(14, 3), box=False).polynomial
    tied = random_points(500, 14, rng)
    tied[:, 1] = tied[:, 0]
    assert polynomial(tied) == pytest.approx(0.5, abs=l1.ACCURACY / 100)
