"""The papers' claims, one module each, and the benchmarks."""
