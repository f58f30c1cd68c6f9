# @package _global_
# Shared by the rows of the lecture's table.
defaults:
  - override /noise: none

m: null # the runner finds how many examples are enough
trials: 100 # even with one failure, these show a failure rate of at most 0.05
runner:
  _target_: polyreg.experiments.lecture.costs.run
