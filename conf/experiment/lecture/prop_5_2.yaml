# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/prop_5_2
runner:
  _target_: polyreg.experiments.lecture.prop_5_2.run

claim:
  _target_: polyreg.experiments.lecture.prop_5_2.CLAIM
  order: 370
