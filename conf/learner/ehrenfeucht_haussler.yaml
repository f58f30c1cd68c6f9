# A consistent decision tree of least rank.
_target_: polyreg.learners.ehrenfeucht_haussler.EhrenfeuchtHausslerClassifier
max_operations: 1e10
