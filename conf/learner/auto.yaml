# Learns its own features, and chooses among its methods on held-back examples.
_target_: polyreg.learners.auto.AutoClassifier
