"""Optimisation over polynomials on the cube."""
