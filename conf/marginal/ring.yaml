# The inputs of `instance=ring`; polyreg/problems/ring.py explains them.
_target_: polyreg.problems.ring.Ring
n: ${n}
run: 0.5 # the share of ones in a run: thresholds up to about this are bad
margin: 0.25 # at 0 and below, the constant 0 fits as well or better
