_target_: polyreg.concepts.trees.DecisionTrees
depth: 3
size: null # leaves; null draws a complete tree
