# From queries: lowers a threshold on the Fourier coefficients until their sign passes a test.
_target_: polyreg.learners.queries.mansour.Mansour
epsilon: ${epsilon}
delta: ${delta}
min_threshold: 0.0078125 # it gives up below this
