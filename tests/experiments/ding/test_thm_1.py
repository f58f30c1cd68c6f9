def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("ding/thm_1")
    covered = runs[runs.premises_met == 1]
    assert judge(runs).verdict == "holds"
    assert (covered.baseline_error > covered.opt_upper + covered.epsilon).all()
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"
    assert judge(runs.drop(covered.index)).verdict == "inconclusive"
    assert (covered.degree < covered.n).all()
    assert (runs.failures[runs.degree == 0] > 0).all()  # outside the premises it does fail
    assert judge(runs.assign(**{"learner.threshold": "half"})).verdict == "inconclusive"
