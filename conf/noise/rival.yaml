# Moves labels to those of another concept of the class.
_target_: polyreg.problems.adversaries.RivalAdversary
rate: 0.1 # the mass flipped
draws: 100 # concepts among which it picks the rival
