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
      quick: n=6,9 delta=0.2 trials=14
      full: n=6,9,12,15,18
