"""A user's file as bits, and its split into training rows and test rows."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polyreg.checks import number_between
from polyreg.cube.bits import Bits, Ints, Words
from polyreg.cube.repeats import Repeats
from polyreg.errors import InputError
from polyreg.io.cells import quote_list
from polyreg.io.encoding.categorical import Categorical
from polyreg.io.encoding.encoding import Encoding
from polyreg.io.encoding.features import DEFAULT_CUTS
from polyreg.io.encoding.matching import MatchedFile
from polyreg.io.labelled import LabelledTable
from polyreg.io.readers.source import Source
from polyreg.learners.auto.raw_tables import FEW_COPIES, cuts_per_column
from polyreg.suite.job import Config
from polyreg.suite.own_data.copies import has_bins, repeats_of_values, row_hashes
from polyreg.suite.streams import stream

DEFAULT_HOLDOUT = 0.2
KEYS_WITH_BIT_NUMBERS = {"basis", "collection"}  # such a learner needs the whole file's encoding
Texts = tuple[str, ...]
Rows = tuple[Bits, Bits]  # points and their labels


@dataclass(frozen=True)
class Split:
    """The rows to fit a learner on, and the rows to test it on."""

    training: Rows
    test: Rows
    effective_size: float  # the number of independent rows that the test is worth
    is_new: NDArray[np.bool_]  # for each test row, whether no training row has its features
    independent_repeats: bool | None  # whether equal points are separate cases, if that is known
    encoding: Encoding | None  # of both parts; None if the test has no value that training lacks
    notes: list[str]
    test_file: MatchedFile | None = None


@dataclass(frozen=True, eq=False)
class Dataset:
    """A training file, with the most cuts that a column of numbers may get."""

    file: LabelledTable
    max_cuts: int = DEFAULT_CUTS

    @cached_property
    def encoding(self) -> Encoding:
        """The encoding that is fitted on all rows."""
        return Encoding.of(self.file, self.max_cuts)

    @cached_property
    def labels(self) -> Bits:
        return self.encoding.labels(self.file.table)

    @cached_property
    def rows(self) -> Rows:
        return self.encoding.points(self.file.table), self.labels

    @cached_property
    def hashes(self) -> Words:
        return row_hashes(self.encoding, self.file.table)

    @cached_property
    def repeats(self) -> Repeats:
        if has_bins(self.encoding, self.file.table):
            return repeats_of_values(self.encoding, [self.file.table], self.labels)
        return Repeats.of(*self.rows)

    @property
    def independent_repeats(self) -> bool | None:
        """What a learner cannot tell from its own rows: they are a part, or have lost detail."""
        if has_bins(self.encoding, self.file.table):
            return bool(self.repeats.group_ids.max() >= (1 - FEW_COPIES) * len(self.labels))
        if self.repeats.are_all_independent:
            return True
        return False if self.repeats.are_copies else None

    def split(self, config: Config) -> Split:
        """Hold out some rows, with their copies. Two learners at one seed get the same rows.

        The encoding is fitted on the training rows, and applied to both parts.
        """
        labels, table, encoding = self.labels, self.file.table, self.encoding
        share, groups = holdout_share(config), self.repeats.group_ids
        is_test = _choose_test_groups(np.bincount(groups), share, stream(config, "sample"))[groups]
        training, test = np.flatnonzero(~is_test), np.flatnonzero(is_test)
        if not KEYS_WITH_BIT_NUMBERS & config["learner"].keys():
            encoding = encoding.refit(table, training, self.max_cuts)
        notes, refitted = [], set(encoding.features)
        changed = [each for each in self.encoding.features if each not in refitted]
        if names := quote_list(each.name for each in changed if isinstance(each, Categorical)):
            notes.append(f"{table.source}: only held-out rows have some values of {names}")
        if (count := groups.max() + 1) < len(groups):
            notes.append(
                f"{table.source} repeats rows more often than chance explains, so equal rows are "
                f"held out together; its {len(groups):,} rows are {count:,} separate cases"
            )

        def encoded(rows: Ints) -> Rows:
            return encoding.points(table, rows) if changed else self.rows[0][rows], labels[rows]

        return Split(
            training=encoded(training),
            test=encoded(test),
            effective_size=_effective_size(groups[test]),
            is_new=_are_new(self.hashes[test], self.hashes[training]),
            independent_repeats=self.independent_repeats,
            encoding=encoding if changed else None,
            notes=notes,
        )

    def test_on(self, file: MatchedFile) -> Split:
        """Train on all rows, and test on another file.

        Its copies of training rows are left out. If it has no other rows it is tested whole, with
        an effective size of 0.
        """
        assert file.labels is not None
        table, labels, notes = self.file.table, np.append(self.labels, file.labels), [*file.notes]
        if has_bins(self.encoding, table):
            both = repeats_of_values(self.encoding, [table, file.table], labels)
            are_copies = both.are_copies
        else:
            both = Repeats.of(np.vstack([self.rows[0], file.points]), labels)
            are_copies = both.are_mostly_copies
        training_groups, groups = np.split(both.group_ids, [len(table)])
        is_tested = ~(np.isin(groups, training_groups) & are_copies)
        size = _effective_size(groups[is_tested])
        if not is_tested.any():
            is_tested = ~is_tested
        elif copies := np.count_nonzero(~is_tested):
            notes.append(
                f"{file.table.source} repeats training rows more often than chance explains; "
                f"those rows are not tested (rows: {copies:,})"
            )
        test = file.points[is_tested], file.labels[is_tested]
        is_new = _are_new(row_hashes(self.encoding, file.table)[is_tested], self.hashes)
        return Split(
            self.rows, test, size, is_new, self.independent_repeats, self.encoding, notes, file
        )


def holdout_share(config: Config) -> float:
    share = DEFAULT_HOLDOUT if config["holdout"] is None else config["holdout"]
    return number_between("holdout", share, strictly=True)


def _choose_test_groups(sizes: Ints, share: float, rng: np.random.Generator) -> NDArray[np.bool_]:
    """Return a mask of a random share of the groups, which have `sizes` rows.

    Of m rows in d groups, a group of over m / sqrt(d) is never chosen. It would dominate the test.
    """
    count = min(max(1, round(share * len(sizes))), len(sizes) - 1)
    order = np.argsort(rng.permutation(len(sizes)))
    is_test = np.zeros(len(sizes), bool)
    is_test[order[sizes[order] <= sizes.sum() / np.sqrt(len(sizes))][:count]] = True
    return is_test


def _are_new(hashes: Words, known: Words) -> NDArray[np.bool_]:
    return ~np.asarray(pd.Index(hashes).isin(known))  # several times faster than `np.isin`


def _effective_size(groups: Ints) -> float:
    """Return Kish's effective sample size: how many independent rows give as precise a mean."""
    sizes = np.bincount(groups)
    return len(groups) ** 2 / max(1, int(sizes @ sizes))


def load_dataset(config: Config) -> Dataset:
    """Read the file that the key `data` names. A worker reads it once for all of its jobs."""
    drop, numeric = _as_texts(config["drop"]), _as_texts(config.get("numeric"))
    source = _source(config, "data")
    label, positive = _as_text(config["label"]), _as_text(config.get("positive"))
    file = _cached_file(source, label, drop, positive, numeric, source.path.stat().st_ctime_ns)
    return _cached_dataset(file, str(config["learner"].get("_target_")).endswith(".AutoClassifier"))


def load_split(config: Config) -> Split:
    """Choose the test rows: those of the file that the key `test` names, or a share of the data."""
    data = load_dataset(config)
    if config.get("test") is None:
        return data.split(config)
    source = _source(config, "test")
    return _cached_split(data, source, source.path.stat().st_ctime_ns)


def _source(config: Config, key: str) -> Source:
    if not isinstance(config["header"], bool | None):
        raise InputError(f"header must be true, false or null, not {config['header']!r}")
    return Source(Path(str(config[key])), config["header"], _as_text(config["sheet"]))


def _as_text(choice: object) -> str | None:
    """Turn `label=2021` back into text, so that it is tried as a name before it is a position."""
    return None if choice is None else str(choice)


def _as_texts(choices: object) -> Texts:
    """Do the same for a key that holds one choice, a list of them, or none."""
    if choices is None:
        return ()
    return tuple(map(str, choices if isinstance(choices, list) else [choices]))


@lru_cache(maxsize=2)
def _cached_dataset(file: LabelledTable, is_auto: bool) -> Dataset:
    """Choose the number of cuts. `auto` gains from many, which would make a polynomial slow."""
    many = cuts_per_column(len(file.table), len(file.features))
    return Dataset(file, many if is_auto else DEFAULT_CUTS)


# These two take the time of the file's last change only so that a changed file is read again.
@lru_cache(maxsize=1)
def _cached_file(
    source: Source, label: str | None, drop: Texts, positive: str | None, numeric: Texts, _: int
) -> LabelledTable:
    return LabelledTable.read(source, label, drop, positive=positive, numeric=numeric)


@lru_cache(maxsize=1)
def _cached_split(data: Dataset, source: Source, _: int) -> Split:
    return data.test_on(MatchedFile.read(source, data.encoding, labelled=True))
