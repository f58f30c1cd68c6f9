import pytest


def test_it_is_refuted_and_its_correction_holds(reproduce):
    runs, judge = reproduce("ding/prop_3_remark")
    assert (judge(runs).verdict, judge(runs).corrected_verdict) == ("refuted", "holds")
    errors = runs[runs.examples == 10_000].set_index("learner.box").true_error
    assert errors[False] == 0
    assert errors[True] == pytest.approx(0.29, abs=0.005)  # 0.30 if a sample prefers x1 to x0
    assert judge(runs.assign(failure=runs.delta)).verdict == "holds"
    assert judge(runs.assign(worst_sharp_failure=0.06)).corrected_verdict == "refuted"
    assert judge(runs[runs["learner.box"]]).corrected_verdict == "inconclusive"
