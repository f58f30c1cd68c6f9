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
    - default: learner=mos_junta n=8,16,32
      quick: n=8,16 delta=0.2 trials=14
    - default: learner=mos_junta n=64 delta=0.2 trials=14 # the fewest that can show this delta
      quick: n=32 delta=0.2 trials=14
      full: n=64,128
    - default: learner=query_junta n=8,32,128,512
      quick: n=8,32 delta=0.2 trials=14
      full: n=8,32,128,512,2048
