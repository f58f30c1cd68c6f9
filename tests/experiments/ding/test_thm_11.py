def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("ding/thm_11")
    covered = runs[runs.premises_met == 1]
    assert judge(runs).verdict == "holds"
    assert (covered.baseline_error > covered.opt_upper + covered.epsilon).all()
    assert judge(runs.assign(failures=runs.trials)).verdict == "refuted"
    assert judge(runs.drop(covered.index)).verdict == "inconclusive"
    assert (covered.approximation > 0.01).all()  # the basis does not hold the best concept
    smallest = runs.loc[runs.examples.idxmin()]
    assert smallest.true_error < smallest.single_error
