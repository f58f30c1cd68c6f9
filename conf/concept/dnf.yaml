_target_: polyreg.concepts.dnf.DNFs
terms: 2
width: 2
