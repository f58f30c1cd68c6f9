# @package _global_
defaults:
  - override /concept: dnf

name: beyond/running_time
m: 10000
trials: 2 # timings of one fit; the best counts
concept:
  terms: 5
  width: 3

runner:
  _target_: polyreg.experiments.beyond.running_time.run

hydra:
  sweeper:
    params:
      learner.box: false,true

claim:
  _target_: polyreg.experiments.beyond.running_time.CLAIM
  order: 290
  sweeps:
    - default: learner.degree=1 n=8,16,32,64,128
      quick: n=8,32
      full: n=8,16,32,64,128,256,512 seed=range(5)
    - default: learner.degree=2 n=8,12,16,24,32
      quick: n=8,12
      full: n=8,12,16,24,32,48,64 seed=range(5)
    - default: learner.degree=3 n=8,10,12,14,16
      quick: n=8,10
      full: n=8,10,12,14,16,20,24 seed=range(5)
