_target_: polyreg.problems.marginals.Product
n: ${n}
