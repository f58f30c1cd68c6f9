_target_: polyreg.concepts.circuits.Circuits
depth: 3
width: 2 # of the bottom gates
