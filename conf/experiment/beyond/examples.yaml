# @package _global_
defaults:
  - override /learner: sampled_t

name: beyond/examples
m: null # per_monomial times the size of the basis
per_monomial: 25
trials: 20
noise:
  rate: 0.2

runner:
  _target_: polyreg.experiments.beyond.examples.run

hydra:
  sweeper:
    params:
      per_monomial: 1,2,3,4,5,8,25
      seed: range(3)

claim:
  _target_: polyreg.experiments.beyond.examples.CLAIM
  order: 230
  sweeps:
    - default: concept.depth=2 n=6,9,12
      quick: n=6 per_monomial=4,25
      full: n=6,9,12,15 seed=range(15)
    - default: concept.depth=3 n=8
      quick: n=6 per_monomial=25
      full: n=8,10,12 seed=range(15)
