# From queries: the sign of the heavy Fourier coefficients, found by Goldreich and Levin's theorem.
_target_: polyreg.learners.queries.kushilevitz_mansour.KushilevitzMansour
threshold: 0.03125 # 2^-d suits trees of depth d, with random noise of up to 25% too
delta: ${delta}
