# Flips the labels at the concept's decision boundary.
_target_: polyreg.problems.adversaries.BoundaryAdversary
rate: 0.1 # the mass flipped
