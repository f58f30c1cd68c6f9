_target_: polyreg.concepts.shapes.DecisionLists
k: 6
