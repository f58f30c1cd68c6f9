"""polyreg timed beside its peers."""
