# @package _global_
defaults:
  - override /concept: dnf
  - override /marginal: biased

name: ding/thm_11
n: 8
concept:
  _target_: polyreg.experiments.ding.windows.Windows
  width: 4
marginal:
  bias: 0.74
m: theory # for each fit
epsilon: 0.25
delta: 0.1
trials: 30 # with no failure, 29 show a failure rate of at most 0.1

runner:
  _target_: polyreg.experiments.ding.thm_11.run

claim:
  _target_: polyreg.experiments.ding.thm_11.CLAIM
  order: 90
  sweeps:
    - default: noise=random,boundary,subcube learner.degree=3,4
      quick: n=6 concept.width=3 marginal.bias=0.66 noise=boundary learner.degree=3
      full: trials=200
    # Too low a degree, then too few examples: shown, but not judged.
    - default: noise=random,boundary,subcube learner.degree=1,2 trials=2
      quick: n=6 concept.width=3 marginal.bias=0.66 noise=boundary learner.degree=1 trials=1
    - default: noise=random learner.degree=2 m=30,100,300,1000,3000 trials=10
      quick: n=6 concept.width=3 marginal.bias=0.66 m=30,1000 trials=2
      full: trials=100
