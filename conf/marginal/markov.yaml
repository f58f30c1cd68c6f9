# Correlated bits: each repeats the one before it with probability `stay`.
_target_: polyreg.problems.marginals.MarkovChain
n: ${n}
stay: 0.8
