# Squared error in place of L1, with the best of all thresholds.
_target_: polyreg.learners.least_squares.LeastSquaresClassifier
degree: auto # the concept's degree, where that is small
threshold: best
