# @package _global_
name: beyond/box
n: 9
noise:
  rate: 0.05
learner:
  degree: 2

hydra:
  sweeper:
    params:
      learner.box: true,false

claim:
  _target_: polyreg.experiments.beyond.box.CLAIM
  order: 220
  sweeps:
    - default: concept=polynomial concept.degree=2 m=50,100,200,500,2000,theory seed=range(8)
      quick: m=100,500,theory seed=range(2)
      full: seed=range(50)
    - default: concept=dnf concept.terms=3 concept.width=3 m=50,100,200,500,2000 seed=range(8)
      quick: m=100,500 seed=range(2)
      full: seed=range(50)
    - default: concept=dnf concept.terms=3 concept.width=3 m=theory seed=range(40)
      quick: seed=range(20)
      full: seed=range(300)
