# Boolean functions of low degree as real polynomials; many are no tree of that depth.
_target_: polyreg.concepts.polynomials.BooleanPolynomials
degree: 3
