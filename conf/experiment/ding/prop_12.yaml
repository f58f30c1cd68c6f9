# @package _global_
defaults:
  - override /concept: null
  - override /marginal: null
  - override /noise: null
  - override /learner: null

name: ding/prop_12
epsilon: 0.1 # the pointwise error, in 0/1 units
n: 12
formula:
  terms: 2
  width: 6
  disjoint: false # true: n is terms * width. Else random terms of mixed widths, on n bits
trials: 5 # formulas
m: null
delta: null

runner:
  _target_: polyreg.experiments.ding.prop_12.run

hydra:
  sweeper:
    params:
      epsilon: 0.3,0.1,0.01

claim:
  _target_: polyreg.experiments.ding.prop_12.CLAIM
  order: 100
  sweeps:
    - default: formula.terms=1,2,3,5 formula.width=4,7,11
      quick: n=9 formula.terms=1,2 formula.width=4,8 trials=2
      full: n=15 trials=20
    - default: formula.disjoint=true n=null trials=1 formula.terms=1,2,4,8,16 formula.width=4,16,64,256
      quick: formula.terms=2,8 formula.width=16,64
      full: formula.terms=1,2,4,8,16,32 formula.width=4,16,64,256,1024
