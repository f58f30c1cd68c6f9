def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("lecture/cor_5_12")
    assert judge(runs).verdict == "holds"
    assert runs.failures[runs.degree == 1].sum() > 0
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"
    assert judge(runs[runs.degree < 9]).verdict == "inconclusive"
