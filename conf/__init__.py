"""Hydra's config groups, shipped as `polyreg.conf`."""
