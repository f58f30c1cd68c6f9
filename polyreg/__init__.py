"""Learning Boolean functions by polynomial regression."""

import lazy_loader

# The names in __init__.pyi load on first use, so the command line starts without numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
