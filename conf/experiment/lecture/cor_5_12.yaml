# @package _global_
defaults:
  - override /noise: none
  - override /learner: low_degree

name: lecture/cor_5_12
n: 14
m: theory
concept:
  depth: null
  size: 16

claim:
  _target_: polyreg.experiments.lecture.cor_5_12.CLAIM
  order: 460
  sweeps:
    # Below every promised degree: shown, but not judged.
    - default: concept.size=4,16,32 learner.degree=0,1,2,3,4,5,7 seed=range(5)
      quick: n=12 concept.size=4,16 learner.degree=1,3,5 seed=range(2)
      full: seed=range(30)
    - default: concept.size=4 learner.degree=9 seed=range(20) trials=5
      quick: n=12 seed=range(3) trials=20
      full: seed=range(60)
    - default: concept.size=16 learner.degree=11 seed=range(20) trials=5
      quick: n=12 seed=range(3) trials=20
      full: seed=range(60)
    - default: concept.size=32 learner.degree=12 seed=range(20) trials=5
      quick: n=12 seed=range(3) trials=20
      full: seed=range(60)
