import numpy as np
import pytest

from polyreg import DecisionTrees, InputError, Oracle
from polyreg.cube.bits import all_points, random_points, random_words, unpack
from polyreg.problems.marginals import Product
from polyreg.problems.noise import MassartNoise
from polyreg.problems.opt import compute_opt
from polyreg.problems.oracles import BATCH_BYTES
from polyreg.problems.persistent_noise import persistent_flips, with_persistent_noise
from polyreg.problems.problem import Flips, Problem


def test_batches_are_bounded_and_counted():
    sizes = []

    def last_bit(X):
        sizes.append(X.nbytes)
        labels = X[:, -1].copy()
        X[:] = 0  # the caller's points must survive this
        return labels

    oracle, rng = Oracle(last_bit, 5000), np.random.default_rng(0)
    X = random_points(2000, 5000, rng)
    assert (oracle(X) == X[:, -1]).all() and X.any()
    words, labels = oracle.draw(900, rng)
    assert (unpack(words, 5000)[:, -1] == labels).all()
    assert (oracle.queries, oracle.examples) == (2000, 900)
    assert max(sizes) <= BATCH_BYTES and len(sizes) == 5


@pytest.mark.parametrize(
    ("f", "message"),
    [
        (lambda X: 1 - 2.0 * X[:, 0], "must hold bits"),
        (lambda X: np.full(len(X), np.nan), "must hold bits"),
        (lambda X: X, "shape"),
        (lambda X: 1, "shape"),
        (lambda X: None, "shape"),
        (lambda X: X[0], "gave 3 for 8 rows"),
        (lambda X: ["yes"] * len(X), "must hold numbers"),
        ([0, 1], "must be a function"),
    ],
)
def test_bad_answers_are_named(f, message):
    with pytest.raises(InputError, match=message):
        Oracle(f, 3)(all_points(3))


@pytest.mark.parametrize("n", [1, 63, 64, 65, 128])
def test_random_words_fill_exactly_n_bits(n):
    words = random_words(2000, n, np.random.default_rng(0))
    means = unpack(words, 64 * words.shape[1]).mean(axis=0)
    assert np.abs(means[:n] - 0.5).max() < 0.05 and not means[n:].any()


@pytest.mark.parametrize("n", [30, 200])
def test_persistent_flips_are_a_function_that_looks_random(n):
    rng = np.random.default_rng(0)
    flips, other = (persistent_flips(lambda X: 0.2, n, rng) for _ in range(2))
    X = random_points(50_000, n, rng)
    flipped = flips(X)
    assert (flips(X[::-1].copy())[::-1] == flipped).all()
    assert flipped.mean() == pytest.approx(0.2, abs=0.008)
    assert (flipped & other(X)).mean() == pytest.approx(0.04, abs=0.004)
    for bit in (0, n - 1):
        X[:, bit] ^= 1
        assert (flipped & flips(X)).mean() == pytest.approx(0.04, abs=0.004)
        X[:, bit] ^= 1


def test_a_problem_with_persistent_noise_has_one_label_a_point_and_claims_no_opt():
    rng, trees = np.random.default_rng(0), DecisionTrees(2)
    clean = Problem(trees, trees.sample(14, rng), Product(14))
    assert with_persistent_noise(clean, rng) is clean
    flips = MassartNoise(0.4).flips(clean, rng)
    problem = with_persistent_noise(Problem(trees, clean.concept, clean.marginal, flips), rng)
    assert problem.population.bayes_error == 0
    assert problem.flips.mass is None and not problem.flips.at_most_half
    assert problem.true_error(clean.concept, rng).value == pytest.approx(flips.mass, abs=0.015)


def test_persistent_noise_drops_an_opt_that_was_proved_for_fresh_noise():
    rng = np.random.default_rng(0)
    flips = Flips(lambda X: 0.3, mass=0.3, at_most_half=True)
    fresh = Problem(DecisionTrees(3), lambda X: X[:, 0], Product(3), flips, known_opt=0.3)
    # The label is now a function of 3 bits, and each of those has a tree of depth 3.
    assert compute_opt(with_persistent_noise(fresh, rng), rng).high == 0
