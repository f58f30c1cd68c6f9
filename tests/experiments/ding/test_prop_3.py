import pytest


def test_it_holds_nearly_tightly_and_can_fail(reproduce):
    runs, judge = reproduce("ding/prop_3")
    assert judge(runs).verdict == "holds"
    worst = runs.loc[runs[runs.epsilon == 0.1].failure.idxmax()]
    assert worst.failure == pytest.approx((44 / 49) ** 32, rel=1e-4)  # runs of 44 ones in 50 bits
    assert judge(runs.assign(failure=2 * runs.failure)).verdict == "refuted"
    assert judge(runs.assign(premises_met=0)).verdict == "inconclusive"
