# @package _global_
defaults:
  - override /concept: hidden_parity
  - override /noise: none

name: beyond/hidden_parity
n: 24
m: 100000

hydra:
  sweeper:
    params:
      concept.length: 2,3,4,6,10
      seed: range(3)

claim:
  _target_: polyreg.experiments.beyond.hidden_parity.CLAIM
  order: 260
  sweeps:
    - default: learner=low_degree learner.degree=2,3
      quick: learner.degree=2 concept.length=2,6 seed=0
      full: learner.degree=2,3,4 m=500000 concept.length=2,3,4,5,6,8,10,12 seed=range(10)
    - default: learner=kushilevitz_mansour
      quick: concept.length=2,6 seed=0
      full: concept.length=2,3,4,5,6,8,10,12 seed=range(10)
