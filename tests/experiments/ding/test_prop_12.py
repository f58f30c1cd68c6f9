from polyreg.experiments.ding.prop_12 import _measure_disjoint

from polyreg.concepts.dnf import DNF
from polyreg.theory.composition import Approximant


def test_it_holds_and_can_fail(reproduce):
    runs, judge = reproduce("ding/prop_12")

    def verdicts(**changes):
        finding = judge(runs.assign(**changes))
        return finding.verdict, finding.corrected_verdict

    assert verdicts() == ("holds", "holds")
    assert verdicts(too_far=1) == ("refuted", "refuted")
    assert verdicts(degree=runs.degree_bound + 1) == ("refuted", "refuted")
    assert verdicts(too_far=1 * (runs["formula.terms"] == 1)) == ("holds", "refuted")


def test_extreme_inputs_give_the_error_on_the_whole_cube():
    for s, w, error in [(2, 6, 0.3), (2, 6, 0.1), (3, 4, 0.45), (4, 3, 0.3)]:
        formula = DNF(tuple(tuple((w * i + j, 1) for j in range(w)) for i in range(s)))
        assert _measure_disjoint(s, w, error) == Approximant.of(formula, error).measure()
