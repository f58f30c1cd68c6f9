"""The papers' bounds and constructions."""
