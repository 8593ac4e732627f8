"""Grouping rows into samples by their keys, however those are spelt."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pmastat.arrays import BoolArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.headings import Role, role
from pmastat.tables.records import combine, first_rows, merge_spellings, size
from pmastat.tables.sheet import BLANK, Texts, last_written
from pmastat.text import counted

_LEAST_ROWS_OF_A_SAMPLE = 3
_DITTO_MARKS = frozenset(['"', "''", "“", "”", "″", "〃", '-"-', "ditto", "Ditto"])
_LEAST_SHARE_OF_DITTOS = 0.25  # fewer blanks than this are omissions, not a way of writing


@dataclass(frozen=True)
class Key:
    """A column's values: each row's index into them, and each as it was first spelt.

    The column is -1 for names that the file does not have.
    """

    column: int
    label: str
    index: IntArray
    values: list[str]

    @classmethod
    def of(cls, table: Table, column: int) -> "Key":
        index, texts = table.body.distinct(column)
        merged, values = merge_spellings(texts, table.names[column])
        index = index if len(values) == len(texts) else merged[index]
        key = cls(column, table.names[column], index, values)
        marks = [number for number, value in enumerate(values[1:], 1) if value in _DITTO_MARKS]
        return key.copied_from(last_written(~np.isin(index, marks))) if marks else key

    def copied_from(self, source: IntArray) -> "Key":
        """The key in which each row has the value of its source row."""
        index, used = pd.factorize(self.index[source])
        return replace(self, index=index, values=[self.values[value] for value in used])

    @property
    def is_blank(self) -> BoolArray:
        return np.asarray(self.index == (self.values.index("") if "" in self.values else -1))

    def texts(self, rows: IntArray) -> Texts:
        return np.array(self.values, dtype=object)[self.index[rows]]


@dataclass(frozen=True)
class Samples:
    """Each row's sample, the keys that name the samples, and what was done to the keys."""

    of_row: IntArray
    keys: list[Key]
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.first_rows)

    @cached_property
    def first_rows(self) -> IntArray:
        return first_rows(self.of_row)

    @property
    def labels(self) -> dict[int, str]:
        """Each key column's name in results."""
        labels = distinct_labels([key.label or "sample" for key in self.keys])
        return {key.column: label for key, label in zip(self.keys, labels, strict=True)}

    def to_frame(self) -> pd.DataFrame:
        cells = {self.labels[key.column]: key.texts(self.first_rows) for key in self.keys}
        return pd.DataFrame(cells, dtype=str)

    def name(self, row: int) -> str:
        return " ".join(key.values[key.index[row]] for key in self.keys)


def distinct_labels(labels: list[str]) -> list[str]:
    """The labels, with a number after each repeat."""
    last_number: dict[str, int] = {}
    for label in labels:
        numbered = label
        while numbered in last_number:
            last_number[label] += 1
            numbered = f"{label} {last_number[label]}"
        last_number[numbered] = 1
    return list(last_number)


class Grouper:
    """Groups a table's rows by columns, reading each column once."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._keys: dict[int, Key] = {}

    def by(self, columns: Sequence[int], then: Sequence[int] = ()) -> Samples:
        """Group by the columns, and by any of `then` that tells more samples apart."""
        samples = Samples(np.zeros(len(self._table), dtype=np.int64), [])
        for column in dict.fromkeys([*columns, *then]):
            if column not in self._keys:
                self._keys[column] = Key.of(self._table, column)
            key, remarks = self._filled_down(self._keys[column], samples)
            of_row = combine(samples.of_row, key.index) if samples.keys else key.index
            if column in columns or size(of_row) > len(samples):
                samples = Samples(of_row, [*samples.keys, key], (*samples.remarks, *remarks))
        return samples

    def _filled_down(self, key: Key, earlier: Samples) -> tuple[Key, tuple[str, ...]]:
        """Repeat a value that is written only where it changes, as in a printed table."""
        blank = key.is_blank
        if not blank.any():
            return key, ()
        starts = np.diff(earlier.of_row, prepend=-1) != 0
        is_restated = ((np.diff(key.index, prepend=-1) == 0) & ~blank & ~starts).any()
        source = last_written(~blank | starts)
        filled = int(np.count_nonzero(blank & ~blank[source]))
        if is_restated or filled < _LEAST_SHARE_OF_DITTOS * len(blank):
            return key, ()
        remark = f"{counted(filled, 'blank')} in {self._table.label(key.column)} read as ditto"
        return key.copied_from(source), (remark,)


def check_named(table: Table, samples: Samples, *, is_wide: bool) -> None:
    """Refuse blanks that leave a row without a sample, or seem to cut it off from its own."""
    for key in samples.keys:
        if key.column < 0 or not (was_blank := table.body.codes[:, key.column] == BLANK).any():
            continue
        rows = np.bincount(samples.of_row)[samples.of_row]
        suspect = np.logical_and.reduce([other.is_blank for other in samples.keys])
        if key is samples.keys[0] and role(key.label) in (Role.SITE, Role.SAMPLE):
            suspect |= key.is_blank
        if is_wide:
            suspect |= was_blank & (rows > 1)  # each row is a sample of its own
        else:
            suspect |= key.is_blank & (rows < _LEAST_ROWS_OF_A_SAMPLE) & _has_sibling(samples, key)
        if suspect.any():
            raise InputError(
                f"{table.place(int(np.argmax(suspect)), key.column)} is empty, so its sample is "
                "unclear. Fill it in, or name other columns with --sample."
            )


def _has_sibling(samples: Samples, key: Key) -> BoolArray:
    """Whether a row that agrees with each row in the other keys has a value for this one."""
    group = np.zeros(len(key.index), dtype=np.int64)
    for other in samples.keys:
        if other is not key:
            group = combine(group, other.index)
    return np.bincount(group, weights=~key.is_blank)[group] > 0
