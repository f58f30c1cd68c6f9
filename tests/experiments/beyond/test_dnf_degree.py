from polyreg.theory.approximants import dnf_degree


def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("beyond/dnf_degree")
    assert judge(runs).verdict == "holds"
    assert judge(runs.assign(constructed=runs.least - 1)).verdict == "refuted"
    assert judge(runs[runs.n > 16]).verdict == "inconclusive"
    first = next(n for n in range(1, 99) if dnf_degree(2, n, 0.1) < n)
    assert (runs.crossing[runs.terms == 2] == first).all()
