# A tree whose root chooses between one literal and a long parity.
_target_: polyreg.concepts.shapes.HiddenParities
length: 6
