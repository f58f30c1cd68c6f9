import pandas as pd
from polyreg.experiments.ding.tally import tally


def told(**changes):
    run = {"trials": 59, "failures": 0, "undecided": 0, "delta": 0.05, "epsilon": 0.1}
    run |= {"opt_lower": 0.2, "opt_upper": 0.2, "bound": 0.3, "baseline_error": 0.4}
    return tally(pd.DataFrame([{"n": n, **run, **changes} for n in (4, 5)]))


def test_it_says_why_a_verdict_is_withheld():
    verdict, summary = told(trials=20)
    assert verdict == "inconclusive"
    assert "needs 59 trials" in summary
    assert "neither shows δ nor rules it out" in told(failures=1)[1]
    assert "needs" not in told()[1]


def test_a_search_cut_short_is_reported():
    assert "In 2 runs opt is only bracketed" in told(opt_lower=0.19, bound=None)[1]
    assert "bracketed" not in told()[1]


def test_cells_that_a_constant_passes_are_counted_by_their_own_bound():
    assert "in none of the cells" in told()[1]
    assert "in 2 of the cells" in told(bound=0.5)[1]
