"""Hydra's config groups, shipped as `polyreg.conf`."""

from operator import truediv

from omegaconf import OmegaConf

OmegaConf.register_new_resolver("divide", truediv, replace=True)
