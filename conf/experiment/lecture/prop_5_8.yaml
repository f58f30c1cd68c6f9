# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/prop_5_8
epsilon: 0.5
runner:
  _target_: polyreg.experiments.lecture.prop_5_8.run

claim:
  _target_: polyreg.experiments.lecture.prop_5_8.CLAIM
  order: 430
