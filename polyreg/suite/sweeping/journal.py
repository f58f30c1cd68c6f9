"""Finished jobs on their way to the store.

Whoever runs a job appends its record to a file here at once, and the submitting process copies the
records to the store. If that process is killed, or the store cannot be reached, the next sweep of
the same name copies them. So no finished job is lost.
"""

import os
import shutil
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from polyreg.errors import InputError
from polyreg.suite.tracking.experiment import Experiment
from polyreg.suite.tracking.record import Record


def append(folder: Path, record: Record) -> None:
    """Add a record to the journal. Each thread has its own file, as network disks need."""
    writer = f"{socket.gethostname()}-{os.getpid()}-{threading.get_ident()}"
    with (folder / f"{writer}.jsonl").open("a", encoding="ascii") as file:
        file.write(f"\n{record.to_json()}\n")


class Journal:
    """Copies the journal to the store. Only the process that holds the sweep's lock has one."""

    def __init__(self, experiment: Experiment) -> None:
        self.records: dict[str, Record] = {}  # those stored so far, by job key
        self._experiment = experiment
        self._stored_bytes: dict[Path, int] = {}

    def new_folder(self, on_shared_disk: Path | None = None) -> Path:
        """Make a private folder for workers to append to, under `on_shared_disk` if it is given."""
        home = self._experiment.folder
        for parent in (home, on_shared_disk or home):
            parent.mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(prefix=".jobs-", dir=on_shared_disk or home)).absolute()
        if on_shared_disk:
            (home / folder.name).symlink_to(folder)  # so that the next sweep finds it
        return folder

    def store_new_records(self, *, may_be_stored: bool = False) -> None:
        """Copy the new records to the store. After a crash, some may be there already."""
        ends: dict[Path, int] = {}
        records = sorted(self._new_records(ends), key=lambda record: record.ended)
        if records and may_be_stored:
            related = self._experiment.records([each.config for each in records])
            stored = {(each.job_key, each.ended) for each in related}
            records = [each for each in records if (each.job_key, each.ended) not in stored]
        if records:
            self._experiment.write([replace(each, recorded=time.time_ns()) for each in records])
        self.records |= {record.job_key: record for record in records}
        self._stored_bytes |= ends

    def close(self) -> None:
        """Store what is left, and only then delete the files."""
        self.store_new_records(may_be_stored=True)
        for folder in self._folders():
            shutil.rmtree(folder.resolve(), ignore_errors=True)
        shutil.rmtree(self._experiment.folder, ignore_errors=True)

    def _folders(self) -> list[Path]:
        return list(self._experiment.folder.glob(".jobs-*"))

    def _new_records(self, ends: dict[Path, int]) -> Iterator[Record]:
        """Yield the complete lines that are not stored yet, and note in `ends` where they end."""
        for path in (path for folder in self._folders() for path in folder.glob("*.jsonl")):
            start = self._stored_bytes.get(path, 0)
            if path.stat().st_size > start:
                with path.open("rb") as file:
                    file.seek(start)
                    complete, newline, _ = file.read().rpartition(b"\n")
                ends[path] = start + len(complete + newline)
                for line in filter(None, complete.split(b"\n")):
                    with suppress(InputError):  # cut short by a crash
                        yield Record.from_json(line.decode("ascii", "replace"))
