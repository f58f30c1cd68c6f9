def test_it_holds_and_each_part_can_fail(reproduce):
    runs, judge = reproduce("beyond/box")
    assert judge(runs).verdict == "holds"
    boxed = runs["learner.box"]
    assert judge(runs.assign(true_error=runs.true_error + 0.02 * boxed)).verdict == "refuted"
    assert judge(runs.assign(**{"learner.box": ~boxed})).verdict == "refuted"
    assert judge(runs[runs.seed < 2]).verdict == "inconclusive"
    assert judge(runs[boxed]).verdict == "inconclusive"
