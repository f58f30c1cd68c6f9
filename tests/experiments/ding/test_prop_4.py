def test_it_holds_nearly_tightly_and_can_fail(reproduce):
    runs, judge = reproduce("ding/prop_4")
    assert judge(runs).verdict == "holds"
    assert runs.ratio.max() > 1.9
    assert judge(runs.assign(half_error=1.03 * runs.half_error)).verdict == "refuted"
    assert judge(runs.assign(premises_met=0)).verdict == "inconclusive"
