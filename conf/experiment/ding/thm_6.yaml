# @package _global_
name: ding/thm_6
n: 4
m: theory # here, Theorem 6's
trials: 200
concept:
  depth: 2
noise:
  rate: 0.2
learner:
  degree: 1 # 1, or n and above

runner:
  _target_: polyreg.experiments.ding.thm_6.run

claim:
  _target_: polyreg.experiments.ding.thm_6.CLAIM
  order: 60
  sweeps:
    - default: n=2,4 m=30,100,200,400,800,10000,theory
      quick: n=4 m=100,800,theory trials=60
      full: n=2,3,4 trials=2000
    - default: n=3,4 learner.degree=4 m=30,100,200,400,800,10000,theory
      quick: n=3 m=100,800,theory trials=60
      full: trials=2000
