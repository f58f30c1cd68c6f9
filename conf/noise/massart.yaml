# The flip rate varies with x, from 0 to `rate`.
_target_: polyreg.problems.noise.MassartNoise
rate: 0.2
literals: 2
