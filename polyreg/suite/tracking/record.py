"""The stored form of a run.

A run's tags `polyreg.record.0`, `polyreg.record.1`, ... hold one JSON object, in pieces because
MLflow cuts long tags. All else on the run is a copy for MLflow's UI and API: see `display`.

Each piece has at most 5,000 characters, and the run's experiment has the tag `polyreg.sweep`. Later
releases read every earlier format. The object's fields are:

    format                  1 or 2. Format 1, which polyreg 0.1 wrote, ends with `recorded`
    job_key, code_version   as in the table of runs
    config                  the resolved config, nested
    choices                 the option taken from each config group
    swept                   the values that tell the job from the others of its sweep
    metrics                 numbers, with Infinity, -Infinity and NaN
    traceback               text, or null if the run finished
    started, ended          milliseconds since the epoch
    recorded                nanoseconds since the epoch; the greatest marks the latest run
    files                   a hash of each file that the job read; absent if there are none
    descriptions            the `concept` and the `hypothesis` as text; absent if there are none
    overrides, config_dir   the job's overrides; the folder of the user's modules, if it used any

In format 2, a mapping with a key that is not text is wrapped in an object with the one key
`polyreg.typed_keys`, and each of its own keys is written as JSON.
"""

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count, repeat, takewhile
from typing import Any

from polyreg.errors import InputError
from polyreg.suite.commands import own_overrides
from polyreg.suite.job import Outcome
from polyreg.suite.tracking.credentials import mask_credentials
from polyreg.suite.tracking.names import canonical, flattened

FORMAT = 2  # the newest. A run that fits format 1 is still written in that
TAG_PREFIX = "polyreg."
RECORD_TAG = "polyreg.record."
JOB_KEY_TAG = "polyreg.job_key"
CONFIG_TAG = "polyreg.config"  # a hash, by which a large sweep finds the runs of a few jobs
SWEEP_TAG = "polyreg.sweep"  # marks an experiment as one of polyreg's sweeps
MAX_TEXT = 5000  # the longest tag or param that every MLflow server keeps whole
TYPED_KEYS = "polyreg.typed_keys"  # wraps a mapping whose keys are each written as JSON


class DamagedRecord(InputError):
    """The text is not a record in any format."""


@dataclass(frozen=True)
class Record:
    """A job and its outcome, as the plain data that is stored."""

    job_key: str
    code_version: str
    config: Mapping[str, Any]
    choices: Mapping[str, str]
    swept: Mapping[str, Any]
    metrics: Mapping[str, float]
    traceback: str | None
    started: int  # on the worker's clock
    ended: int
    recorded: int  # on the writer's clock
    files: Mapping[str, str] = field(default_factory=dict)
    descriptions: Mapping[str, str] = field(default_factory=dict)
    overrides: Sequence[str] | None = None
    config_dir: str | None = None

    @classmethod
    def of(cls, outcome: Outcome) -> "Record":
        job = outcome.job
        return cls(
            job_key=job.key,
            code_version=job.code_version,
            config=dict(job.concealed_config or job.config),
            choices=dict(job.choices),
            swept=dict(job.swept),
            metrics={name: float(value) for name, value in outcome.metrics.items()},
            traceback=outcome.failure and encodable(mask_credentials(outcome.failure)),
            started=round(1000 * outcome.started),
            ended=round(1000 * outcome.ended),
            recorded=time.time_ns(),
            files=dict(outcome.files),
            descriptions=dict(outcome.descriptions),
            overrides=own_overrides(job),
            config_dir=outcome.config_dir,
        )

    @classmethod
    def from_json(cls, text: str) -> "Record":
        """Parse the text from `to_json`. Damaged text or a newer format raises `InputError`."""
        try:
            fields = json.loads(text)
            version = fields.pop("format")
            if version <= FORMAT:
                record = cls(
                    **(_decode_keys(fields) if version > 1 and TYPED_KEYS in text else fields)
                )
                record._check_types()
                return record
        except (AttributeError, KeyError, TypeError, ValueError):
            raise DamagedRecord("a run's record is damaged") from None
        raise InputError(f"the store holds runs in format {version}: upgrade polyreg to read them")

    @classmethod
    def from_tags(cls, tags: Mapping[str, str]) -> "Record":
        return cls.from_json(record_text(tags))

    def to_json(self) -> str:
        """Return one line of ASCII text, in the oldest format that holds the whole record."""
        absent: dict[str, Any] = {
            "files": {},
            "descriptions": {},
            "overrides": None,
            "config_dir": None,
        }
        fields = {
            name: value for name, value in vars(self).items() if (name, value) not in absent.items()
        }
        encoded = _encode_keys(fields)
        version = 2 if fields.keys() & absent.keys() or encoded != fields else 1
        return json.dumps({"format": version, **encoded}, separators=(",", ":"), default=str)

    @property
    def status(self) -> str:
        return "FINISHED" if self.traceback is None else "FAILED"

    def settings(self) -> dict[str, Any]:
        """Return the option of each config group, followed by the flattened config."""
        return {**self.choices, **flattened(self.config), **self.choices}

    def as_tags(self) -> dict[str, str]:
        """Cut the record into tags."""
        text = self.to_json()
        pieces = (text[start : start + MAX_TEXT] for start in range(0, len(text), MAX_TEXT))
        return {f"{RECORD_TAG}{number}": piece for number, piece in enumerate(pieces)}

    def _check_types(self) -> None:
        for kind, values in (
            (str, (self.job_key, self.code_version, *self.files.values())),
            (str, (*self.descriptions.values(), *(self.overrides or ()))),
            (dict, (self.config, self.choices, self.swept)),
            (str | None, (self.traceback, self.config_dir)),
            (int, (self.started, self.ended, self.recorded)),
            (int | float, self.metrics.values()),
        ):
            if not all(map(isinstance, values, repeat(kind))):
                raise TypeError


def record_text(tags: Mapping[str, str]) -> str:
    """Join the pieces of a run's record."""
    keys = takewhile(tags.__contains__, (f"{RECORD_TAG}{piece}" for piece in count()))
    return "".join(tags[key] for key in keys)


def config_text(config: Mapping[str, Any]) -> str:
    """Return a text that is equal for the runs of one job, whatever their code.

    Configs are compared as the table shows them. Format 1 stored the key 0 as "0", so those match.
    """
    return json.dumps(flattened(canonical(config)), sort_keys=True, default=str)


def latest_per_config(records: Iterable[Record]) -> list[Record]:
    """Keep the latest run of each config. These are the runs that count, in a table or a resume."""
    in_order = sorted(records, key=lambda record: record.recorded)
    return list({config_text(record.config): record for record in in_order}.values())


def _encode_keys(node: Any) -> Any:
    """Protect keys such as those of `{0: 1, 1: 5}`, which JSON would turn into text."""
    if isinstance(node, list):
        return [_encode_keys(child) for child in node]
    if not isinstance(node, dict):
        return node
    encoded = {key: _encode_keys(child) for key, child in node.items()}
    if TYPED_KEYS not in node and all(isinstance(key, str) for key in node):
        return encoded
    return {TYPED_KEYS: {json.dumps(key, default=str): child for key, child in encoded.items()}}


def _decode_keys(node: Any) -> Any:
    if isinstance(node, list):
        return [_decode_keys(child) for child in node]
    if not isinstance(node, dict):
        return node
    if TYPED_KEYS in node:
        return {json.loads(key): _decode_keys(child) for key, child in node[TYPED_KEYS].items()}
    return {key: _decode_keys(child) for key, child in node.items()}


def encodable(text: str) -> str:
    """Escape the lone surrogates that stand for undecodable bytes in a file's name."""
    return text.encode(errors="backslashreplace").decode()
