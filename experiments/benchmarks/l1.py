"""Time `L1PolynomialClassifier.fit` beside R's quantreg and HiGHS, on one thread.

The data are a random 5-term DNF with 10% label noise, and the LP is the unboxed one. polyreg's time
covers the whole of `fit`. The peers are handed their matrix ready made. Compilation is left out.
It needs `Rscript` with the package quantreg.
"""

import argparse
import os
import shutil
import subprocess
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csr_array

from polyreg.cube.basis import Basis, count_monomials
from polyreg.cube.bits import Bits, random_points
from polyreg.learners.l1_polynomial import L1PolynomialClassifier

from .timing import (
    PATIENCE,
    REPEATS,
    markdown_table,
    timed,
    with_peak_memory,
)

AGREEMENT = 1e-6
QUANTREG = """
arguments <- commandArgs(TRUE)
rows <- as.integer(arguments[2])
table <- matrix(as.double(readBin(arguments[1], "raw", file.size(arguments[1]))), rows)
b <- table[, 1]
A <- table[, -1]
solve <- quantreg::rq.fit.fnb
seconds <- c()
while (length(seconds) < as.integer(arguments[3]) && sum(seconds) < as.double(arguments[4]))
  seconds <- c(seconds, sum(system.time(fit <- solve(A, b))[1:2]))
cat(median(seconds), sprintf("%.12f", mean(abs(fit$residuals))))
"""


class Size(NamedTuple):
    n: int
    degree: int
    m: int

    def cells(self) -> list[str]:
        return [f"{self.n}, {self.degree}, {self.m:,}", f"{count_monomials(self.n, self.degree):,}"]


class Run(NamedTuple):
    seconds: float
    objective: float


COMPARED = [Size(12, 3, 5_000), Size(16, 3, 20_000), Size(30, 2, 10_000), Size(40, 2, 50_000)]
LARGE = [Size(20, 3, 1_000_000), Size(32, 3, 1_000_000)]


def noisy_dnf(size: Size) -> tuple[Bits, Bits]:
    rng = np.random.default_rng(0)
    X, y = random_points(size.m, size.n, rng), np.zeros(size.m, np.uint8)
    for _ in range(5):
        y |= (X[:, rng.choice(size.n, 3, replace=False)] == rng.integers(2, size=3)).all(axis=1)
    return X, y ^ (rng.random(size.m) < 0.1)


def run_polyreg(X: Bits, y: Bits, degree: int) -> Run:
    seconds, model = timed(lambda: L1PolynomialClassifier(degree).fit(X, y))
    return Run(seconds, model.objective_)


def run_quantreg(columns: Bits, y: Bits) -> Run:
    with TemporaryDirectory() as folder:
        path = Path(folder, "table")
        np.vstack([y, columns]).tofile(path)
        command = ["Rscript", "-e", QUANTREG, *map(str, (path, len(y), REPEATS, PATIENCE))]
        one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
        return Run(*map(float, subprocess.check_output(command, env=one_thread).split()))


def run_highs(columns: Bits, y: Bits) -> Run:
    """The dual LP over sparse 0/1 products, by interior point: the form that suits HiGHS best."""
    A, zeros, costs = csr_array(columns, dtype=float), np.zeros(len(columns)), -y.astype(float)
    seconds, result = timed(
        lambda: linprog(costs, A_eq=A, b_eq=zeros, bounds=(-1, 1), method="highs-ipm")
    )
    return Run(seconds, -result.fun / len(y))


def comparison(sizes: list[Size]) -> str:
    rows, ratios = [], []
    for size in sizes:
        X, y = noisy_dnf(size)
        monomials = Basis.up_to(size.n, size.degree).monomials
        columns = np.array([X[:, list(S)].all(axis=1) for S in monomials], np.uint8)
        L1PolynomialClassifier(size.degree).fit(X, y)  # compiles
        ours = run_polyreg(X, y, size.degree)
        peers = run_quantreg(columns, y), run_highs(columns, y)
        if any(abs(peer.objective - ours.objective) > AGREEMENT for peer in peers):
            raise SystemExit(f"the objectives differ at {size}: {ours} against {peers}")
        ratios.append([peer.seconds / ours.seconds for peer in peers])
        times = [f"{run.seconds:.3g} s" for run in (ours, *peers)]
        rows.append([*size.cells(), *times, *(f"{ratio:.0f}" for ratio in ratios[-1])])
    means = [f"{geometric_mean(column):.0f}" for column in zip(*ratios, strict=True)]
    header = ["n, d, m", "N", "polyreg", "quantreg", "HiGHS", "× quantreg", "× HiGHS"]
    return markdown_table(header, [*rows, ["geometric mean", "", "", "", "", *means]])


def run_alone(size: Size) -> Run:
    return run_polyreg(*noisy_dnf(size), size.degree)


def memory(sizes: list[Size]) -> str:
    rows = []
    for size in sizes:
        peak, run = with_peak_memory(partial(run_alone, size))
        rows.append([*size.cells(), f"{run.seconds:.3g} s", f"{peak / 1e9:.2f} GB"])
    return markdown_table(["n, d, m", "N", "polyreg", "peak memory of the process"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only the first size of each table")
    count = 1 if parser.parse_args().quick else None
    if not shutil.which("Rscript"):
        parser.error("Rscript is not installed; on Debian, install r-cran-quantreg")
    print(comparison(COMPARED[:count]), end="\n\n", flush=True)
    print(memory(LARGE[:count]))


if __name__ == "__main__":
    main()
