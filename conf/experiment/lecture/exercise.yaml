# @package _global_
defaults:
  - /overlay/inequality
  - _self_

name: lecture/exercise
runner:
  _target_: polyreg.experiments.lecture.exercise.run

claim:
  _target_: polyreg.experiments.lecture.exercise.CLAIM
  order: 410
