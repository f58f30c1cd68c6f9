# @package _global_
defaults:
  - /overlay/table
  - override /concept: circuit
  - _self_

name: lecture/table_circuits

claim:
  _target_: polyreg.experiments.lecture.table_circuits.CLAIM
  order: 340
  sweeps:
    - default: learner=low_degree,mansour n=6,9,12,15
      quick: n=6,9
      full: n=6,9,12,15,18 trials=20
