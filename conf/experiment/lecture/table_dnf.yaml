# @package _global_
defaults:
  - /overlay/table
  - override /concept: dnf
  - _self_

name: lecture/table_dnf
concept:
  terms: ${divide:${n},4}
  width: null # lg(terms) + 1

claim:
  _target_: polyreg.experiments.lecture.table_dnf.CLAIM
  order: 341
  sweeps:
    - default: learner=verbeurgt,mansour,harmonic_sieve n=8,16,32
      quick: n=8,12 delta=0.2 trials=14
      full: n=8,16,32,64
