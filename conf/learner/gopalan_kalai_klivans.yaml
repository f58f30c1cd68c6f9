# From queries: L1 regression over sparse polynomials, which competes with the best small tree.
_target_: polyreg.learners.queries.gopalan_kalai_klivans.GopalanKalaiKlivans
size: 16 # leaves of that tree
steps: 20
threshold: 0.0625 # on the coefficients of a subgradient
epsilon: ${epsilon}
delta: ${delta}
