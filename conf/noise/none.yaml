_target_: polyreg.problems.noise.NoNoise
rate: 0.0 # a sweep may cross `noise` with `noise.rate`: these jobs then run once, at rate 0
