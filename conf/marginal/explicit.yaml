# @package _global_
# A weighted list of points. With points of your own, set n to their length.
n: 4
marginal:
  _target_: polyreg.problems.marginals.Explicit
  points: [[0, 0, 0, 0], [1, 0, 0, 1], [0, 1, 1, 0], [1, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 0]]
  masses: null # one for each point, on any scale; null makes them equal
