# @package _global_
defaults:
  - override /concept: junta
  - override /noise: none
  - override /learner: null
  - _self_

name: lecture/confidence
n: 6
concept:
  k: ${n}
learner:
  _target_: polyreg.learners.self_testing.SelfTestingClassifier
  base:
    _target_: polyreg.experiments.lecture.confidence.UnreliableTable
    epsilon: ${epsilon}
  epsilon: ${epsilon}
  delta: ${delta}
m: theory
epsilon: 0.125
trials: 800
runner:
  _target_: polyreg.experiments.lecture.confidence.run

claim:
  _target_: polyreg.experiments.lecture.confidence.CLAIM
  order: 310
  sweeps:
    - default: delta=0.5,0.25,0.125,0.0625,0.03125
      quick: delta=0.5,0.25,0.125 trials=200
      full: delta=0.5,0.25,0.125,0.0625,0.03125,0.015625,0.0078125 trials=8000
