# @package _global_
defaults:
  - override /noise: null
  - override /learner: null
  - _self_

name: lecture/thm_5_4
n: 11
trials: 20
runner:
  _target_: polyreg.experiments.lecture.thm_5_4.run

hydra:
  sweeper:
    params:
      concept: majority,circuit,tribes,decision_list,hidden_parity,junta

claim:
  _target_: polyreg.experiments.lecture.thm_5_4.CLAIM
  order: 390
  sweeps:
    - default: m=theory epsilon=0.1,0.3 seed=range(3)
      quick: n=8 concept=majority,circuit,tribes epsilon=0.1 seed=0 trials=60
      full: epsilon=0.1,0.03,0.3 seed=range(20)
    # Too few examples for the theorem: shown, but not judged.
    - default: concept=majority,circuit,tribes m=10,30,100,300,1000,3000,10000
      quick: n=8 m=30,300 trials=5
