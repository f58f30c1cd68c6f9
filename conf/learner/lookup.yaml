# The trivial algorithm: a truth table of the examples seen.
_target_: polyreg.learners.lookup.LookupClassifier
