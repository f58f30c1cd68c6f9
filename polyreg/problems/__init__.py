"""Learning problems: a concept, a marginal over inputs and noise on the labels."""
