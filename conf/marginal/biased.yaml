_target_: polyreg.problems.marginals.Product
n: ${n}
bias: 0.3 # Pr[x_j = 1]: one number, or a list of n
