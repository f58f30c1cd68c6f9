# @package _global_
defaults:
  - override /concept: dnf
  - override /noise: none
  - override /learner: doubling
  - _self_

name: lecture/remark_3_4
concept:
  width: null # lg(terms) + 1
learner:
  base:
    terms: 1 # the wrapper's guess replaces it
m: theory
trials: 60
runner:
  _target_: polyreg.experiments.lecture.remark_3_4.run

claim:
  _target_: polyreg.experiments.lecture.remark_3_4.CLAIM
  order: 330
  sweeps:
    - default: concept.terms=1,2,4,8,16,32,64
      quick: n=8 concept.terms=1,4,16 delta=0.2 trials=15
      full: n=14 concept.terms=1,2,3,4,6,8,12,16,24,32,48,64 trials=200
