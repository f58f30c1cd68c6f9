"""Time penalised L1 regression on one thread: beside skglm, or alone on `large` bases.

The labels have 10% noise, and the penalty is 0.6 sqrt(2 ln N / m) for N monomials. polyreg's time
covers the whole of `fit`. skglm gets its matrix ready made. Compilation is left out.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from math import log, sqrt
from statistics import geometric_mean

import numpy as np

from polyreg import DecisionTrees, DNFs, L1PolynomialClassifier
from polyreg.cube.basis import Basis, count_monomials
from polyreg.cube.bits import Bits, pack
from polyreg.cube.moments import Design
from polyreg.solvers.penalised_l1 import TooManyMonomials
from polyreg.solvers.regression.spaces import MAX_SIDE

from .timing import print_table, require, timed, with_peak_memory

BESIDE_SKGLM = [("tree", 24, 3, 2_000), ("DNF", 24, 3, 3_000), ("tree", 40, 3, 2_000)]
KINDS = ("tree", "DNF", "tree, bias 0.1", "tree, one-hot", "pure noise")
LARGE = [
    *((kind, n, degree, 3_000) for n, degree in ((1_000, 3), (200, 4)) for kind in KINDS),
    *((kind, 1_000, 3, 30_000) for kind in KINDS),
    ("tree", 2_000, 3, 3_000),
]


def make_problem(
    kind: str, n: int, degree: int, m: int
) -> tuple[Bits, Bits, L1PolynomialClassifier]:
    rng = np.random.default_rng(0)
    X = (rng.random((m, n), np.float32) < (0.1 if "bias" in kind else 0.5)).view(np.uint8)
    if "one-hot" in kind:
        X = np.eye(5, dtype=np.uint8)[rng.integers(5, size=(m, n // 5))].reshape(m, n)
    concept = (DNFs(4, degree) if kind == "DNF" else DecisionTrees(degree)).sample(n, rng)
    y = concept(X) ^ (rng.random(m) < (0.5 if kind == "pure noise" else 0.1))
    penalty = 0.6 * sqrt(2 * log(count_monomials(n, degree)) / m)
    return X, y, L1PolynomialClassifier(degree, penalty=penalty)


def time_polyreg(kind: str, n: int, degree: int, m: int) -> tuple[float, L1PolynomialClassifier]:
    X, y, learner = make_problem("DNF", 24, 3, 3_000)
    learner.fit(X, y)  # which loads the compiled code
    X, y, learner = make_problem(kind, n, degree, m)
    return timed(lambda: learner.fit(X, y), repeats=21)


def time_skglm(kind: str, n: int, degree: int, m: int) -> tuple[float, float]:
    """Return the seconds and the objective. With ±1 labels, skglm's objective is m times ours."""
    from skglm.experimental import PDCD_WS, Pinball
    from skglm.penalties import WeightedL1

    X, y, learner = make_problem(kind, n, degree, m)
    A = np.asfortranarray(Design(pack(X), Basis.up_to(n, degree), parities=True).rows(0, m))
    b, penalty = 2.0 * y - 1, float(learner.penalty)
    loss, term = Pinball(0.5), WeightedL1(penalty * m / 2, np.arange(A.shape[1]).clip(0, 1) * 1.0)
    PDCD_WS(tol=1e-2).solve(np.asfortranarray(A[:50]), b[:50], loss, term)  # which compiles
    seconds, (g, *_) = timed(lambda: PDCD_WS(tol=1e-6, max_iter=200).solve(A, b, loss, term), 1)
    return seconds, float(np.abs(A @ g - b).mean() + penalty * np.abs(g[1:]).sum()) / 2


def _describe(kind: str, n: int, degree: int, m: int) -> list[str]:
    return [kind, f"{n:,}, {degree}, {m:,}", f"{count_monomials(n, degree):,}"]


def beside_skglm() -> Iterator[list[str]]:
    ratios = []
    for case in BESIDE_SKGLM:
        (ours, fit), (theirs, objective) = time_polyreg(*case), time_skglm(*case)
        require(fit.lower_bound_ - 1e-9 <= objective <= fit.objective_ + 1e-4, f"{case} disagrees")
        ratios.append(theirs / ours)
        yield [*_describe(*case), f"{1000 * ours:.2g} ms", f"{theirs:.2g} s", f"{ratios[-1]:,.0f}"]
    yield ["geometric mean", "", "", "", "", f"{geometric_mean(ratios):,.0f}"]


def large() -> Iterator[list[str]]:
    for case in LARGE:
        try:
            peak, (seconds, fit) = with_peak_memory(partial(time_polyreg, *case))
        except TooManyMonomials:
            yield [*_describe(*case), f"over {MAX_SIDE:,}", "refused", ""]
            continue
        terms = fit.measurements()["terms"]
        yield [*_describe(*case), f"{terms:,}", f"{seconds:.3g} s", f"{peak / 1e9:.2f} GB"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["large"])
    if parser.parse_args().part:
        print_table(["labels", "n, d, m", "N", "terms", "time", "peak memory"], large())
    else:
        print_table(["labels", "n, d, m", "N", "polyreg", "skglm", "×"], beside_skglm())


if __name__ == "__main__":
    main()
