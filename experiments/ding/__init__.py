"""Ding, Agnostically Learning Boolean Functions with Finite Polynomial Representation (2017)."""
