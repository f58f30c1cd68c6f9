# @package _global_
name: beyond/thresholds

hydra:
  sweeper:
    params:
      learner: half_t,sampled_t,best_t

claim:
  _target_: polyreg.experiments.beyond.thresholds.CLAIM
  order: 210
  sweeps:
    - default: instance=ring m=theory n=4,6,10,20,50,100 trials=60
      quick: n=4,10,50 trials=5
      full: seed=range(5)
    - default: instance=two_of_many m=100,300,1000,10000 seed=range(5)
      quick: m=300,3000 seed=0
      full: seed=range(30)
    - default: concept=polynomial concept.degree=2 n=8 m=30,50,70,100,300 seed=range(5) trials=5
      quick: m=50,300 seed=0
      full: seed=range(30)
    - default: concept=polynomial concept.degree=2 n=8 m=theory noise.rate=0.1,0.3 seed=range(8)
      quick: seed=0
      full: seed=range(30)
