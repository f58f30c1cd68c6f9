"""The search behind `m=least`: the fewest examples with which a learner meets its bound."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from math import floor

from polyreg.problems.estimate import Estimate
from polyreg.suite.learning.trials import Trial

MIN_SIZE, MAX_SIZE = 16, 2**20  # examples
STEPS = 4  # sample sizes for each doubling, so that neighbours differ by 19%


def least_examples(
    series: Callable[[int], Iterator[Trial]], bound: Estimate, count: int, delta: float, most: int
) -> tuple[int, list[Trial]]:
    """Find the least m at which a share 1 - delta of `count` trials surely meet the bound.

    `series(m)` yields independent trials with m examples each. Doubling and bisection propose an m.
    They favour lucky samples, so it must pass again on a new series, or the next size is tried.

    Returns
    -------
    m : int
        That size. If none up to `most` passes, it is the largest that surely fails, or 0. An
        interval around the bound or the error can leave the sizes above that undecided.
    trials : list of Trial
        The trials that confirmed m, which are those of the last series. It is empty if none did.
    """
    sizes = [round(MIN_SIZE * 2 ** (step / STEPS)) for step in range(STEPS * most.bit_length())]
    sizes = [m for m in sizes if m < most] + [most]
    allowed_failures = floor(delta * count + 1e-9)
    surely_too_few = 0

    def passing_trials(step: int) -> list[Trial]:
        """Run `count` trials at one size, and return none as soon as too many miss the bound."""
        nonlocal surely_too_few
        trials, verdicts = list[Trial](), Counter[bool | None]()
        for trial in islice(series(sizes[step]), count):
            trials.append(trial)
            verdicts[trial.fails(bound)] += 1
            if verdicts[True] > allowed_failures:
                surely_too_few = max(surely_too_few, sizes[step])
            if verdicts[True] + verdicts[None] > allowed_failures:
                return []
        return trials

    last = len(sizes) - 1
    too_few, enough = -1, 0  # positions in `sizes`
    while not passing_trials(enough):
        if enough == last:
            return surely_too_few, []
        too_few, enough = enough, min(enough + STEPS, last)
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if passing_trials(middle) else (middle, enough)
    for step in range(enough, last + 1):
        if trials := passing_trials(step):
            return sizes[step], trials
    return surely_too_few, []
