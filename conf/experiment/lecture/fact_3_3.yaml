# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/fact_3_3
runner:
  _target_: polyreg.experiments.lecture.fact_3_3.run

claim:
  _target_: polyreg.experiments.lecture.fact_3_3.CLAIM
  order: 320
