# Several fits, and a test to choose among them. Wrap another with learner@learner.base=NAME.
defaults:
  - /learner@base: low_degree
  - _self_
_target_: polyreg.learners.self_testing.SelfTestingClassifier
epsilon: ${epsilon}
delta: ${delta}
