"""Turn the errors of Hydra, OmegaConf and a user's components into one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches

from hydra.errors import MissingConfigException, OverrideParseException
from omegaconf.errors import OmegaConfBaseException

from polyreg.errors import InputError

# Where the part of a Hydra or OmegaConf message begins that is of no use to the reader.
_BOILERPLATE = re.compile(
    r"\n\s*(Config search path|Search path|See https|reference_type|object_type)"
)


@contextmanager
def as_input_errors() -> Iterator[None]:
    """Turn any error into an `InputError`. Use it around code whose only input is the config."""
    try:
        yield
    except Exception as error:
        raise InputError(one_line(error)) from error


@contextmanager
def requiring_utf8(file: object) -> Iterator[None]:
    """Name a config file that cannot be decoded in the block. Python's own error does not."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{file} is not UTF-8 text: save it as UTF-8") from None


def one_line(error: BaseException) -> str:
    """Describe an error and its cause in one line."""
    chain = [error]
    while chain[-1].__cause__ is not None and not isinstance(chain[-1], InputError):
        chain.append(chain[-1].__cause__)
    if isinstance(chain[-1], InputError):
        return _main_text(chain[-1])
    if isinstance(error, OverrideParseException):
        return f"cannot read the override {error.override!r}: {_syntax_advice(error)}"
    if str(error).startswith("Could not override") and isinstance(
        error.__cause__, OmegaConfBaseException
    ):
        return _unknown_key_message(error.__cause__)
    if isinstance(error, MissingConfigException) and error.options:
        return (
            f"there is no {error.missing_cfg_file}; choose from {', '.join(error.options)}, "
            "or name its folder with --config-dir"
        )
    if type(error) is KeyError:
        return f"the key {error} is missing"
    message, cause = _main_text(error), _main_text(chain[-1])
    if cause in message or "To append to your config" in message:
        return message or type(error).__name__
    return f"{message}: {cause}" if message else cause


def _syntax_advice(error: OverrideParseException) -> str:
    """Say how to write an override. The parser's own message only names its tokens."""
    if re.search("mismatched input|extraneous input|missing [A-Z]|(?i:no ?viable)", str(error)):
        return (
            "write KEY=VALUE or KEY=A,B without spaces, "
            "and text with accents, brackets or nested ${...} as \"KEY='TEXT'\""
        )
    return _main_text(error)


def _unknown_key_message(error: OmegaConfBaseException) -> str:
    """Suggest the nearest key. Hydra only advises a `+`, which would add a misspelt key."""
    node = error.parent_node
    keys = [str(key) for key in node if key not in ("_target_", "hydra")]
    owner = str(node.get("_target_", "the config")).rpartition(".")[2]
    nearest = get_close_matches(str(error.key), keys, n=1)
    hint = f"did you mean {nearest[0]}?" if nearest else f"it has {', '.join(keys) or 'none'}."
    return f"{owner} has no key {error.full_key}; {hint} A new key needs a + before it"


def _main_text(error: BaseException) -> str:
    text = _BOILERPLATE.split(str(error))[0]
    return " ".join(re.sub(r"\s+full_key: (\S+)", r" (at \1)", text).split())
