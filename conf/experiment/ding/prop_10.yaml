# @package _global_
name: ding/prop_10
n: 10

hydra:
  sweeper:
    params:
      concept: polynomial,dnf,tree
      learner: half_t,sampled_t,best_t
      noise: random
      noise.rate: 0.0,0.05,0.1,0.15
      seed: range(6)

claim:
  _target_: polyreg.experiments.ding.prop_10.CLAIM
  order: 80
  sweeps:
    # 60 trials a cell: with no failure, 59 show a failure rate of at most 0.05.
    - default: m=theory trials=20 seed=range(3)
      quick: n=6 noise.rate=0.0,0.15
      full: seed=range(30)
    - default: m=theory trials=20 seed=range(3) marginal=uniform,biased noise=massart noise.rate=0.2
      quick: n=6 marginal=biased
      full: noise.rate=0.1,0.2,0.3 seed=range(30)
    # Adversaries, on a cube small enough for the exact opt of every class.
    - default: m=theory trials=10 n=8 noise=boundary,subcube,rival,search noise.rate=0.2
      quick: n=6 noise=search seed=range(3) trials=20
      full: noise.rate=0.1,0.2,0.3 seed=range(30)
    # Far too few examples for the proposition: shown, but not judged.
    - default: m=500
      quick: n=6 m=200 noise.rate=0.0,0.15 seed=range(3)
      full: m=300,1000,3000 seed=range(30)
