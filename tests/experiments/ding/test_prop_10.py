def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("ding/prop_10")
    assert judge(runs).verdict == "holds"
    assert (
        judge(runs.assign(failures=runs.trials * (runs.learner == "half_t"))).verdict == "refuted"
    )
    assert judge(runs.assign(failures=runs.trials * (1 - runs.premises_met))).verdict == "holds"
    assert judge(runs[runs.seed > 0]).verdict == "inconclusive"

    hard = runs[runs.noise == "search"]
    assert (hard.opt_lower == hard.opt_upper).all()
    assert (hard.opt < hard["noise.rate"] - 0.01).any()  # the planted concept is not the best
    assert (hard.objective < hard.opt - 0.01).any()  # and the LP returns no concept at all

    bracketed = runs.assign(opt_lower=0.0, undecided=1).drop(columns=["opt", "bound"])
    assert judge(bracketed).verdict == "inconclusive"
