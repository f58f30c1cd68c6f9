# @package _global_
# The box forbids x0 + x1, which is OR except at the rare point 11. The fit falls back on x0.
#   polyreg run -m instance=rare_corner learner.box=true,false m=10,100,1000 trials=100
defaults:
  - override /concept: at_least
  - override /marginal: explicit
  - override /noise: none

n: 2
concept:
  ones: 1
marginal:
  points: [[0, 0], [1, 0], [0, 1], [1, 1]]
  masses: [40, 30, 29, 1]
learner:
  degree: 1
