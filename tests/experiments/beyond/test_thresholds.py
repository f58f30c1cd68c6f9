def test_it_holds_and_each_part_can_fail(reproduce):
    runs, judge = reproduce("beyond/thresholds")
    assert judge(runs).verdict == "holds"
    is_ring, is_half = runs.marginal == "ring", runs.learner == "half_t"
    for change in (
        {"true_error": runs.true_error - 0.02 * (is_ring & is_half)},
        {"worst_true_error": runs.opt + 0.001},
        {"true_error": runs.true_error + 0.02 * (~is_ring & is_half)},
    ):
        assert judge(runs.assign(**change)).verdict == "refuted"
    assert judge(runs[runs.n < 50]).verdict == "inconclusive"
