# @package _global_
name: beyond/least_squares
n: 10
m: null # every fit sees the whole distribution

runner:
  _target_: polyreg.experiments.beyond.least_squares.run

hydra:
  sweeper:
    params:
      learner: best_t,least_squares

claim:
  _target_: polyreg.experiments.beyond.least_squares.CLAIM
  order: 225
  sweeps:
    - default: >-
        concept=tree,junta noise=boundary,subcube,rival,search noise.rate=0.1,0.2,0.3
        seed=range(5)
      quick: n=7 concept=tree noise=boundary,rival noise.rate=0.2 seed=range(3)
      full: marginal=uniform,biased,markov seed=range(20)
    # The lever distribution brings its own inputs and labels.
    - default: >-
        ~concept ~marginal ~noise n=5 learner.degree=1
        +lever=0.0,0.025,0.05,0.075,0.1,0.125,0.15,0.175,0.2,0.225,0.25,0.3
      quick: +lever=0.0,0.15,0.3
