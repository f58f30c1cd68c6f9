"""Learning from membership queries, under the uniform distribution."""
