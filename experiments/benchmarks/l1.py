"""Time `L1PolynomialClassifier.fit` beside R's quantreg and HiGHS, on one thread.

The data are uniform bits, labelled by a random 5-term DNF with 10% noise, and the LP is the unboxed
one. Compilation is left out. It needs `Rscript` with the package quantreg.
"""

import argparse
from collections.abc import Iterator, Sequence
from statistics import geometric_mean

from .l1_peers import Timing, require_agreement, run_highs, run_polyreg, run_quantreg, uniform_task
from .timing import print_table

SIZES = [(12, 3, 5_000), (16, 3, 20_000), (30, 2, 10_000), (40, 2, 50_000)]


def geometric_mean_of(runs: Sequence[Timing]) -> Timing:
    """Average one solver's times. If any run was stopped, the mean counts as stopped too."""
    stopped = any(run.objective is None for run in runs)
    return Timing(geometric_mean(run.seconds for run in runs), None if stopped else 0)


def cells(ours: Timing, *peers: Timing) -> list[str]:
    return [*(run.cell() for run in (ours, *peers)), *(peer.ratio_cell(ours) for peer in peers)]


def rows(sizes: Sequence[tuple[int, ...]], limit: float) -> Iterator[list[str]]:
    runs = []
    for n, degree, m in sizes:
        task, name = uniform_task(n, degree, m), f"{n}, {degree}, {m:,}"
        runs.append([run_polyreg(task), run_quantreg(task, limit), run_highs(task, limit)])
        require_agreement(name, runs[-1])
        yield [name, f"{len(task.basis):,}", *cells(*runs[-1])]
    yield ["geometric mean", "", *cells(*map(geometric_mean_of, zip(*runs, strict=True)))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", metavar="N,D,M", help="bits, degree and rows")
    parser.add_argument("--limit", type=float, default=40, help="CPU seconds for a peer's run")
    options = parser.parse_args()
    sizes = [tuple(map(int, size.split(","))) for size in options.sizes]
    header = ["n, d, m", "N", "polyreg", "quantreg", "HiGHS", "× quantreg", "× HiGHS"]
    print_table(header, rows(sizes or SIZES, options.limit))


if __name__ == "__main__":
    main()
