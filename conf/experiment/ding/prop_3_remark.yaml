# @package _global_
defaults:
  - override /learner: sampled_t

name: ding/prop_3_remark
learner:
  epsilon: ${epsilon}
  delta: ${delta}

runner:
  _target_: polyreg.experiments.ding.prop_3_remark.run

hydra:
  sweeper:
    params:
      learner.box: true,false

claim:
  _target_: polyreg.experiments.ding.prop_3_remark.CLAIM
  order: 30
  sweeps:
    - default: instance=rare_corner m=10,30,100,300,1000,10000,100000 trials=200
      quick: m=10,100,10000 trials=15
      full: trials=1000
    - default: concept=tribes concept.width=3 n=9 learner.degree=2,3 noise.rate=0.05 m=2000 trials=20
      quick: learner.degree=2 trials=3
      full: seed=range(10)
