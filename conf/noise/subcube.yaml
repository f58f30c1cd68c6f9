# Flips every label on a random subcube.
_target_: polyreg.problems.adversaries.SubcubeAdversary
rate: 0.1 # the mass flipped
