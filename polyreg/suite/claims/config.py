"""The `claim` node of a config: the overrides of the claim's sweeps and of its controls."""

from difflib import get_close_matches

from hydra.core.hydra_config import HydraConfig
from pydantic import BaseModel, Field, ValidationError

from polyreg.errors import InputError
from polyreg.suite.claims.catalogue import claim_target
from polyreg.suite.sweeping.error_messages import as_input_errors
from polyreg.suite.sweeping.hydra_adapter import config_loader, master_config
from polyreg.suite.sweeping.secrets import resolve_without_secrets

FORM = (
    "A sweep is written `- default: n=4,5 seed=0,1`, and may add `quick:` and `full:`. "
    "A control also needs a description and a change"
)


class SweepConfig(BaseModel, extra="forbid"):
    """One sweep's overrides for each effort, separated by spaces."""

    default: str = ""
    quick: str = ""
    full: str = ""

    def overrides(self, effort: str) -> list[str]:
        """List the `default` overrides, followed by those for the effort."""
        more = "" if effort == "default" else getattr(self, effort)
        return f"{self.default} {more}".split()


class ControlConfig(SweepConfig):
    description: str = Field(min_length=1)
    change: str = Field(min_length=1)


class ClaimConfig(BaseModel):
    """The node may have other keys too, such as text that several sweeps share."""

    sweeps: list[SweepConfig] = []
    controls: list[ControlConfig] = []


def claim_config(name: str, config_dir: str | None) -> ClaimConfig:
    """Read a claim's node. A misspelt key is refused, since the verdict would cover fewer runs."""
    with config_loader(config_dir) as loader, as_input_errors():
        master = master_config(loader, "config", [f"experiment={name}"])
        HydraConfig.instance().set_config(master)
        node = resolve_without_secrets(master, "claim")
    file = f"experiment/{name}.yaml"
    if not node or node.get("_target_") != claim_target(name, config_dir):
        raise InputError(f"{file} in {config_dir} must set claim._target_ at the top level")
    for key in ClaimConfig.model_fields.keys() - node.keys():
        if similar := get_close_matches(key, list(map(str, node)), n=1, cutoff=0.8):
            raise InputError(f"{file} has claim.{similar[0]}; did you mean {key}?")
    try:
        return ClaimConfig.model_validate(node)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{file}: cannot read claim.{place}. {FORM}") from None
