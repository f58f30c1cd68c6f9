_target_: polyreg.problems.noise.NoNoise
rate: 0.0 # ignored, so that one sweep can cross `noise` with `noise.rate`
