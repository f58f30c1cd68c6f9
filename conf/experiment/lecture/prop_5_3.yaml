# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/prop_5_3
runner:
  _target_: polyreg.experiments.lecture.prop_5_3.run

claim:
  _target_: polyreg.experiments.lecture.prop_5_3.CLAIM
  order: 380
