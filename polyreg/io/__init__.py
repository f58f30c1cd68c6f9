"""Files: examples, models and tables."""
