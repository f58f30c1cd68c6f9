def test_it_holds_whatever_the_clock_says_and_can_fail(reproduce):
    runs, judge = reproduce("beyond/running_time")
    assert judge(runs.assign(fit_seconds=1e6)).verdict == "holds"
    assert judge(runs.assign(iterations=runs.monomials)).verdict == "refuted"
