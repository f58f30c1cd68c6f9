from types import SimpleNamespace

import numpy as np
import pytest

from polyreg import InputError, Juntas
from polyreg.concepts.juntas import Junta
from polyreg.problems.malicious import MaliciousNoise
from polyreg.problems.marginals import Explicit, Product
from polyreg.problems.noise import RandomNoise, with_noise
from polyreg.problems.opt import compute_opt
from polyreg.problems.problem import Flips, Outliers, Problem


def noisy(marginal, **methods):
    clean = Problem(Juntas(2), Junta([0, 2], [0, 0, 0, 1]), marginal)
    return with_noise(clean, SimpleNamespace(**methods), np.random.default_rng(0))


def all_ones(clean, rng):
    return Outliers(0.2, Explicit([[1] * clean.n]), lambda X: np.zeros(len(X)))


@pytest.mark.parametrize(("n", "m"), [(12, 10**15), (40, 50_000)])
def test_outliers_reach_the_examples_but_not_the_errors(n, m):
    problem = noisy(Product(n), outliers=all_ones, flips=RandomNoise(0.1).flips)
    rng = np.random.default_rng(0)
    examples = problem.examples(m, rng)
    is_outlier = examples.X.all(axis=1) & (examples.y == 0)
    assert examples.counts.sum() == m
    assert examples.counts[is_outlier].sum() / m == pytest.approx(0.2, abs=0.006)
    assert examples.error(problem.concept) == pytest.approx(0.2 + 0.8 * 0.1, abs=0.006)
    assert problem.true_error(problem.concept, rng).value == pytest.approx(0.1)
    assert compute_opt(problem, rng).value == 0.1


@pytest.mark.parametrize("marginal", [Product(8), Product(8, [0, 1] + [0.3] * 6), Product(60)])
@pytest.mark.parametrize("points", [None, 3])
def test_the_adversary_mislabels_every_outlier(marginal, points):
    problem = noisy(marginal, outliers=MaliciousNoise(0.15, points=points).outliers)
    examples = problem.examples(50_000, np.random.default_rng(0))
    assert examples.error(problem.concept) == pytest.approx(0.15, abs=0.006)
    assert (problem.outliers.marginal.support_size <= 3) == (points == 3)


def test_outliers_outvote_the_truth_on_a_region(run):
    metrics = run("n=8 m=1e8 noise=malicious noise.rate=0.1 learner=low_degree learner.degree=8")
    assert 0.09 < metrics["true_error"] < 0.1 / 0.9
    assert (metrics["opt"], metrics["premises_met"]) == (0, 0)


@pytest.mark.parametrize(("learner", "factor"), [("best_t", 1), ("half_t", 2)])
def test_the_bound_allows_for_a_rival_that_takes_over(run, learner, factor):
    attack = "noise=malicious noise.rate=0.3 concept=junta concept.k=2"
    metrics = run(f"n=5 m=theory epsilon=0.01 {attack} learner={learner}")
    assert metrics["bound"] == pytest.approx((factor * 0.3 + 0.01) / 0.7)
    assert 0.3 < metrics["true_error"] <= metrics["bound"]
    assert metrics["premises_met"] == 1


@pytest.mark.parametrize("learner", ["lookup", "low_degree", "self_testing"])
def test_the_lectures_guarantees_do_not_cover_outliers(run, learner):
    line = f"n=5 m=theory learner={learner}"
    assert run(f"{line} noise=none")["premises_met"] == 1
    assert run(f"{line} noise=malicious")["premises_met"] == 0


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ("learner=kushilevitz_mansour", "asks queries"),
        ("learner=verbeurgt", "without noise"),
        ("noise.rate=0.6", "noise.rate"),
        ("noise.points=0", "noise.points"),
    ],
)
def test_what_cannot_meet_outliers_is_refused(run, mistake, cause):
    with pytest.raises(InputError, match=cause):
        run(f"noise=malicious {mistake}")


def scribble(points):
    points[:, 0] = 1
    return np.zeros(len(points))


@pytest.mark.parametrize("marginal", [Product(4), Product(40), Explicit([[0, 1, 1]])])
@pytest.mark.parametrize(
    "methods",
    [
        {"flips": lambda clean, rng: Flips(scribble)},
        {"outliers": lambda clean, rng: Outliers(0.5, clean.marginal, scribble)},
    ],
)
def test_a_noise_model_that_writes_into_its_input_gets_an_error(marginal, methods):
    with pytest.raises(InputError, match="writes into its input"):
        noisy(marginal, **methods).examples(100, np.random.default_rng(0))


def test_so_does_one_that_writes_into_the_concept():
    clean = Problem(Juntas(1), Junta([0], [0, 1]), Product(3))
    noise = SimpleNamespace(flips=lambda clean, rng: clean.concept.table.fill(1))
    with pytest.raises(InputError, match="writes into its input"):
        with_noise(clean, noise, np.random.default_rng(0))


def test_so_does_one_that_writes_into_the_marginal():
    with pytest.raises(InputError, match="writes into its input"):
        noisy(Explicit([[0, 1, 1]]), flips=lambda clean, rng: scribble(clean.marginal.support()[0]))


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"flips": lambda clean, rng: 0.1}, "must return a Flips"),
        ({"flips": lambda clean, rng: Flips(lambda X: 0.1 * X[:, :1])}, "one for each row"),
        ({"outliers": lambda clean, rng: None}, "must return Outliers"),
        ({"outliers": lambda clean, rng: Outliers(0.1, [[1] * 4], len)}, "a Marginal"),
        ({"outliers": lambda clean, rng: Outliers(0.1, Product(5), len)}, "have 5 bits"),
    ],
)
def test_a_wrong_answer_from_a_noise_model_is_named(methods, cause):
    with pytest.raises(InputError, match=cause):
        noisy(Product(4), **methods).examples(100, np.random.default_rng(0))


def test_outliers_do_not_mislead_the_search_for_opt():
    outliers = Outliers(0.5, Product(40), lambda X: 1 - X[:, 0])
    problem = Problem(Juntas(1), lambda X: X[:, 0], Product(40), is_member=False, outliers=outliers)
    assert compute_opt(problem, np.random.default_rng(0)).value == 0
