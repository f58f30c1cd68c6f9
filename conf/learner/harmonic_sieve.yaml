# From queries: Jackson's boosting of parities.
_target_: polyreg.learners.queries.harmonic_sieve.HarmonicSieve
epsilon: ${epsilon}
delta: ${delta}
min_threshold: 0.0078125 # the least correlation sought; 1/(2s + 1) suffices for s terms
