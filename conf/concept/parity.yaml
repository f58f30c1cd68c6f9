_target_: polyreg.concepts.symmetric.Parities
k: 3
