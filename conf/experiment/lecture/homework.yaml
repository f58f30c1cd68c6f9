# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/homework
epsilon: 0.5
runner:
  _target_: polyreg.experiments.lecture.homework.run

claim:
  _target_: polyreg.experiments.lecture.homework.CLAIM
  order: 440
