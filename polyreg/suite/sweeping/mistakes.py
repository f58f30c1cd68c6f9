"""Turn the errors of Hydra, OmegaConf and a user's components into one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from hydra.errors import MissingConfigException, OverrideParseException

from polyreg.errors import InputError

_DEBRIS = re.compile(r"\n\s*(Config search path|Search path|See https|reference_type|object_type)")


@contextmanager
def config_mistakes() -> Iterator[None]:
    """For code whose only input is the user's config, so that any error is a mistake in it."""
    try:
        yield
    except Exception as error:
        raise InputError(one_line(error)) from error


def one_line(error: BaseException) -> str:
    chain = [error]
    while chain[-1].__cause__ is not None and not isinstance(chain[-1], InputError):
        chain.append(chain[-1].__cause__)
    if isinstance(chain[-1], InputError):
        return _flat(chain[-1])
    if isinstance(error, OverrideParseException):
        return f"cannot read the override {error.override!r}: {_flat(error)}"
    if isinstance(error, MissingConfigException) and error.options:
        return f"there is no {error.missing_cfg_file}; choose from {', '.join(error.options)}"
    if type(error) is KeyError:
        return f"the key {error} is missing"
    message, cause = _flat(error), _flat(chain[-1])
    if cause in message or "To append to your config" in message:
        return message or type(error).__name__
    return f"{message}: {cause}" if message else cause


def _flat(error: BaseException) -> str:
    text = _DEBRIS.split(str(error))[0]
    return " ".join(re.sub(r"\s+full_key: (\S+)", r" (at \1)", text).split())
