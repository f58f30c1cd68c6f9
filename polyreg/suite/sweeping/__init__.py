"""Sweeps: from Hydra overrides to runs in the store.

overrides -> grid -> configs -> jobs with keys -> those the store lacks -> workers -> store
"""

from polyreg.suite.sweeping.app import compose, sweep
from polyreg.suite.sweeping.sweeper import SweepResult

__all__ = ["SweepResult", "compose", "sweep"]
