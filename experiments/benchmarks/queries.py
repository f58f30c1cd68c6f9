"""Count and time `sparse_spectrum` beside SPEX, and the learners from queries, on one thread.

The functions are random complete trees of depth 5, whose noise is a fixed function of x. A run is
exact if it gives every nonzero coefficient of the tree, to the nearest multiple of 1/16, and no
other. SPEX is told the degree and the noise rate, and has a number of bins that suits each;
`sparse_spectrum` is told only the size of the smallest coefficient. Times include the queries, and
leave out compilation. It needs `pip install sparse-transform==0.2.1 'galois<0.5'`.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from itertools import combinations, product
from math import sqrt
from statistics import median
from typing import Any

import numba
import numpy as np

from polyreg.concepts.base import ConceptClass, Hypothesis
from polyreg.concepts.dnf import DNFs
from polyreg.concepts.juntas import Juntas
from polyreg.concepts.trees import DecisionTrees, Tree
from polyreg.cube.bits import random_points
from polyreg.learners.queries.common.learner import QueryLearner
from polyreg.learners.queries.common.signals import Spectrum, signs
from polyreg.learners.queries.goldreich_levin import goldreich_levin
from polyreg.learners.queries.gopalan_kalai_klivans import GopalanKalaiKlivans
from polyreg.learners.queries.harmonic_sieve import HarmonicSieve
from polyreg.learners.queries.juntas import QueryJunta
from polyreg.learners.queries.kushilevitz_mansour import KushilevitzMansour
from polyreg.learners.queries.mansour import Mansour
from polyreg.learners.queries.sparse_spectrum import sparse_spectrum
from polyreg.problems.oracles import Oracle
from polyreg.problems.persistent_noise import persistent_flips

from .timing import print_table, timed

DEPTH = 5
UNIT = 2.0 ** (1 - DEPTH)  # every coefficient of such a tree is a multiple of this
Finder = Callable[[Oracle, float, int], Spectrum]  # takes an oracle, a noise rate and a seed

LEARNERS: list[tuple[QueryLearner, ConceptClass, int, float]] = [
    (KushilevitzMansour(), DecisionTrees(5), 1000, 0),
    (KushilevitzMansour(), DecisionTrees(5), 100, 0.1),
    (Mansour(0.02), DNFs(8, 4), 50, 0),
    (HarmonicSieve(0.02), DNFs(8, 4), 50, 0),
    (QueryJunta(8), Juntas(8), 100_000, 0),
    (GopalanKalaiKlivans(8), DecisionTrees(3), 40, 0.1),
]


def planted(concepts: ConceptClass, n: int, rate: float, seed: int) -> tuple[Any, Hypothesis]:
    """Draw a concept. Return it, and its noisy version that learners query."""
    rng = np.random.default_rng([1, seed])
    concept, flips = concepts.sample(n, rng), persistent_flips(lambda points: rate, n, rng)
    return concept, (lambda X: concept(X) ^ flips(X)) if rate else concept


def tree_spectrum(tree: Tree) -> Spectrum:
    """Compute a tree's exact spectrum. Each leaf adds a term for every subset of its path."""
    total: Spectrum = defaultdict(float)
    for path, label in tree.paths():
        for size in range(len(path) + 1):
            for literals in combinations(sorted(path), size):
                sign = (-1) ** (label + sum(value for _, value in literals))
                total[tuple(j for j, _ in literals)] += sign / 2 ** len(path)
    return {S: coefficient for S, coefficient in total.items() if coefficient}


def as_finder(find: Callable[..., Spectrum]) -> Finder:
    return lambda oracle, rate, seed: find(
        oracle, oracle.n, UNIT * (1 - 2 * rate), random_state=seed
    )


@cache
def bch_decoder(n: int) -> Any:
    """Build SPEX's error-correcting code once for each n, so that no timed run pays for it."""
    query: Any = import_module("sparse_transform.qsft.utils.query")
    query.BCH = cache(query.BCH)
    return query.BCH(n, DEPTH).parity_decode


def spex(oracle: Oracle, rate: float, seed: int) -> Spectrum:
    np.random.seed(seed)  # noqa: NPY002 (SPEX draws from the global state)
    numba.set_num_threads(1)  # its decoder is a parallel loop, whose idle threads would spin
    decoder = bch_decoder(oracle.n)
    design = {"b": 10 if rate else 7, "num_subsample": 3, "num_repeat": 1}
    signals = import_module("sparse_transform.qsft.signals.input_signal_subsampled")
    signal = signals.SubsampledSignal(
        func=lambda X: signs(oracle(X)),
        n=oracle.n,
        q=2,
        query_args={
            "subsampling_method": "qsft",
            "query_method": "complex",
            "delays_method_source": "joint-coded",
            "delays_method_channel": "identity",
            "t": DEPTH,
            **design,
        },
    )
    found = import_module("sparse_transform.qsft.qsft").transform(
        signal,
        reconstruct_method_source="coded",
        reconstruct_method_channel="identity",
        source_decoder=decoder,
        peeling_method="multi-detect",
        noise_sd=2 * sqrt(rate * (1 - rate)),
        **design,
    )
    return {tuple(np.flatnonzero(S).tolist()): float(np.real(found[S])) for S in found}


def recover(find: Finder, n: int, rate: float, seed: int) -> tuple[bool, int, float]:
    """Run a finder on one tree. Return whether it was exact, its queries, and its CPU seconds."""
    tree, f = planted(DecisionTrees(DEPTH), n, rate, seed)
    oracle = Oracle(f, n)
    seconds, found = timed(partial(find, oracle, rate, seed), repeats=1)
    rounded = {S: UNIT * round(found[S] / (1 - 2 * rate) / UNIT) for S in found}
    is_exact = {S: rounded[S] for S in rounded if rounded[S]} == tree_spectrum(tree)
    return is_exact, oracle.queries, seconds


def spectrum_rows(sizes: list[int], seeds: int) -> Iterator[list[object]]:
    finders = {
        "sparse_spectrum": as_finder(sparse_spectrum),
        "SPEX": spex,
        "goldreich_levin": as_finder(goldreich_levin),
    }
    for n, rate, name in product(sizes, (0, 0.1), finders):
        # The first run compiles, and is dropped.
        _, *runs = (recover(finders[name], n, rate, seed) for seed in (0, *range(seeds)))
        exact, queries, seconds = zip(*runs, strict=True)
        costs = [f"{median(queries):,.0f}", f"{max(queries):,}", f"{median(seconds):.3g} s"]
        yield [n, f"{rate:.0%}", name, f"{sum(exact)} of {seeds}", *costs]


def learner_rows() -> Iterator[list[object]]:
    for learner, concepts, n, rate in LEARNERS:
        concept, f = planted(concepts, n, rate, 0)
        seconds, _ = timed(partial(learner.set_params(random_state=0).fit_oracle, f, n))
        points = random_points(min(100_000, 10**8 // n), n, np.random.default_rng(2))
        distance = np.mean(learner.predict(points) != concept(points))
        costs = [f"{learner.queries_:,}", f"{learner.examples_:,}", f"{seconds:.3g} s"]
        name = type(learner).__name__
        yield [name, concepts, f"{n:,}", f"{rate:.0%}", f"{distance:.4f}", *costs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only n = 100, and 3 seeds")
    is_quick = parser.parse_args().quick
    if not find_spec("sparse_transform"):
        parser.error("SPEX is not installed: pip install sparse-transform==0.2.1 'galois<0.5'")
    header = ["n", "noise", "", "exact", "median queries", "most", "time"]
    print_table(header, spectrum_rows([100], 3) if is_quick else spectrum_rows([30, 100], 10))
    header = ["learner", "concept", "n", "noise", "distance", "queries", "examples", "time"]
    print_table(header, learner_rows())


if __name__ == "__main__":
    main()
