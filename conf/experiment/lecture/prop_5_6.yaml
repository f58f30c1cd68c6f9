# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/prop_5_6
epsilon: 0.5
runner:
  _target_: polyreg.experiments.lecture.prop_5_6.run

claim:
  _target_: polyreg.experiments.lecture.prop_5_6.CLAIM
  order: 420
