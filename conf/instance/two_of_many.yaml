# @package _global_
# Are at least two of the rare bits 1? A boxed fit of degree 1 is too flat for the threshold 1/2.
#   polyreg run -m instance=two_of_many learner=half_t,sampled_t,best_t
defaults:
  - override /concept: polynomial
  - override /marginal: biased

n: 12
concept:
  degree: 1
marginal:
  bias: 0.15
noise:
  rate: 0.05
target:
  _target_: polyreg.concepts.counting.AtLeast
  ones: 2
