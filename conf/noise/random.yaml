_target_: polyreg.problems.noise.RandomNoise
rate: 0.1
