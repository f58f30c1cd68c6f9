_target_: polyreg.concepts.symmetric.Majorities
k: 5
