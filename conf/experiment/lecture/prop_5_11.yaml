# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/prop_5_11
runner:
  _target_: polyreg.experiments.lecture.prop_5_11.run

claim:
  _target_: polyreg.experiments.lecture.prop_5_11.CLAIM
  order: 450
