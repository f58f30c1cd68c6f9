# Searches for the flips that hurt Algorithm 1 most, at t = 1/2 with unlimited data.
_target_: polyreg.problems.adversaries.SearchingAdversary
rate: 0.1 # the mass flipped
steps: 40 # one LP each
degree: null # of that reference learner; null takes the class's
