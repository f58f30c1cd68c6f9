def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("beyond/examples")
    assert judge(runs).verdict == "holds"
    assert (runs.examples == runs.per_monomial * runs.monomials).all()
    failing = judge(runs.assign(failures=runs.trials * (runs.per_monomial == 25)))
    assert failing.verdict == "refuted"
    assert failing.table["m enough in the trials"].isna().all()
    assert judge(runs[runs.per_monomial < 25]).verdict == "inconclusive"
