# Theorem 1's learner for DNF: no box, the best threshold, and Proposition 12's degree.
_target_: polyreg.learners.l1_polynomial.L1PolynomialClassifier
degree: approximant # brings every DNF of the class within epsilon/4 at every input
box: false
threshold: best
