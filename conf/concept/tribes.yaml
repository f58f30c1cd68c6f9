_target_: polyreg.concepts.shapes.Tribes
terms: 3
width: 2
