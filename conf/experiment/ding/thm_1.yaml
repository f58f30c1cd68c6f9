# @package _global_
defaults:
  - override /concept: dnf
  - override /marginal: biased
  - override /learner: approximant

name: ding/thm_1
concept:
  _target_: polyreg.experiments.ding.windows.Windows
m: theory
delta: 0.1

hydra:
  sweeper:
    params:
      noise: random,boundary,subcube

claim:
  _target_: polyreg.experiments.ding.thm_1.CLAIM
  order: 110
  sweeps:
    # With no failure, 29 trials show a failure rate of at most 0.1.
    - default: n=8 concept.terms=1 concept.width=8 marginal.bias=0.92 epsilon=0.2 trials=30 learner.box=false,true
      quick: n=6 concept.width=6 marginal.bias=0.89 noise=boundary
      full: trials=300
    - default: n=8 concept.terms=2 concept.width=3 marginal.bias=0.66 epsilon=0.1 trials=30
      quick: n=5 concept.width=2 marginal.bias=0.54 noise=subcube
      full: trials=300 learner.box=false,true
    - default: n=9 concept.terms=2 concept.width=5 marginal.bias=0.8 epsilon=0.3 trials=30
      quick: noise=random
      full: trials=300 learner.box=false,true
    # Degrees below the construction's: shown, but not judged.
    - default: n=8 concept.terms=1 concept.width=8 marginal.bias=0.92 epsilon=0.2 learner.degree=0,1,2,3,4
      quick: n=6 concept.width=6 marginal.bias=0.89 noise=boundary learner.degree=0,2
    - default: n=8 concept.terms=2 concept.width=3 marginal.bias=0.66 epsilon=0.1 learner.degree=0,1,2,3,4,5
      quick: n=5 concept.width=2 marginal.bias=0.54 noise=subcube learner.degree=0,2
    - default: n=9 concept.terms=2 concept.width=5 marginal.bias=0.8 epsilon=0.3 learner.degree=0,1,2,3,4,6
      quick: noise=random learner.degree=0,2
