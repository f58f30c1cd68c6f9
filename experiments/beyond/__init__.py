"""Studies of our own, which go beyond the two papers."""
