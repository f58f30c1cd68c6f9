# @package _global_
name: beyond/agnostic_trees
n: 12
delta: 0.2 # with no failure, 14 seeds show this

hydra:
  sweeper:
    params:
      noise: boundary,subcube,rival
      noise.rate: 0.1
      learner.threshold: 0.5,0.25,0.125
      seed: range(14)

claim:
  _target_: polyreg.experiments.beyond.agnostic_trees.CLAIM
  order: 270
  sweeps:
    - default: learner=kushilevitz_mansour
      quick: noise=subcube learner.threshold=0.5,0.125
      full: n=14 delta=0.05 seed=range(59)
    - default: learner=gopalan_kalai_klivans learner.size=8 learner.steps=10
      quick: noise=subcube learner.threshold=0.5,0.125
      full: n=14 learner.steps=20 delta=0.05 seed=range(59)
