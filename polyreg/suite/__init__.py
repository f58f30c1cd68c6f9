"""From configs to logged runs, verdicts and the report."""
