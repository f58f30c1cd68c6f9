def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("lecture/cor_5_5")
    assert judge(runs).verdict == "holds"
    for part in (1, 2):
        assert judge(runs.assign(failures=runs.trials * (runs.part == part))).verdict == "refuted"
    assert judge(runs.assign(worst_tail=runs.epsilon)).verdict == "refuted"
    assert judge(runs.assign(trials=5)).verdict == "inconclusive"
