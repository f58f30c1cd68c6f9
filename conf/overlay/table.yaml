# @package _global_
# Shared by the rows of the lecture's table.
defaults:
  - override /noise: none

m: null # the runner finds how many examples are enough
delta: ${divide:1,3}
trials: 8 # with no failure, 8 show a failure rate of at most 1/3
runner:
  _target_: polyreg.experiments.lecture.costs.run
