def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("ding/prop_10")
    assert judge(runs).verdict == "holds"
    assert (
        judge(runs.assign(failures=runs.trials * (runs.learner == "half_t"))).verdict == "refuted"
    )
    assert judge(runs.assign(failures=runs.trials * (1 - runs.premises_met))).verdict == "holds"
    assert judge(runs[runs.seed > 0]).verdict == "inconclusive"
