# Any function of k of the bits.
_target_: polyreg.concepts.juntas.Juntas
k: 3
