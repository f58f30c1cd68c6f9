"""The errors that polyreg raises."""


class InputError(ValueError):
    """A mistake in what the caller gave. The command line prints it as one line."""


class SolverError(RuntimeError):
    """A solver could not prove its answer."""
