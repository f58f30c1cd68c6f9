# @package _global_
# The threshold 1/2 errs almost 2 opt here, and a sampled one not at all. Vary n, marginal.run,
# marginal.margin and m; polyreg/problems/ring.py explains the construction.
#   polyreg run -m instance=ring n=4,20,100 learner=half_t,sampled_t m=theory
defaults:
  - override /concept: polynomial
  - override /marginal: ring
  - override /noise: none

concept:
  degree: 1
target:
  _target_: polyreg.concepts.counting.AtLeast
  ones: -1 # n - 1
