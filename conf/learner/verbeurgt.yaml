# A greedy cover by narrow terms (Verbeurgt).
_target_: polyreg.learners.verbeurgt.VerbeurgtClassifier
terms: ${oc.select:concept.terms,8}
width: null # lg(2 terms / epsilon)
epsilon: ${epsilon}
max_operations: 1e10
