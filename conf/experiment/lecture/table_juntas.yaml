# @package _global_
defaults:
  - /overlay/table
  - override /concept: junta
  - _self_

name: lecture/table_juntas
concept:
  _target_: polyreg.experiments.lecture.table_juntas.MaskedJuntas
  k: ${lg:${n}}

claim:
  _target_: polyreg.experiments.lecture.table_juntas.CLAIM
  order: 343
  sweeps:
    - default: learner=mos_junta,query_junta n=8,16,32,64
      quick: n=8,16
      full: n=8,16,32,64,128 trials=20
