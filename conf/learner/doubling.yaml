# Guess a size of 1, 2, 4, ... until a test passes. Wrap another with learner@learner.base=NAME.
defaults:
  - /learner@base: verbeurgt
  - _self_
_target_: polyreg.learners.doubling.DoublingClassifier
parameter: terms # of the base learner
largest: 1024
epsilon: ${epsilon}
delta: ${delta}
