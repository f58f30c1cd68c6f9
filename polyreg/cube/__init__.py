"""The Boolean cube: packed bits, monomial bases, transforms, moments and polynomials."""
