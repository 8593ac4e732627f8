"""Choosing the columns that name a sample, and grouping rows by them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath

import numpy as np
import pandas as pd

from pmastat.arrays import BoolArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import numbers_the_rows
from pmastat.tables.headings import KEY_ROLES, Role, describes_samples, role, with_role
from pmastat.tables.records import Records, combine, first_rows, merge_spellings, size
from pmastat.tables.request import Request, columns_found, columns_named
from pmastat.tables.sheet import BLANK
from pmastat.tables.spellings import is_date
from pmastat.text import counted, listing

_LEAST_ROWS_OF_A_SAMPLE = 3


@dataclass(frozen=True)
class Key:
    """A column's values: each row's index into them, and each as it was first spelt."""

    column: int
    label: str
    index: IntArray
    values: list[str]

    @classmethod
    def of(cls, table: Table, column: int) -> "Key":
        index, texts = table.body.distinct(column)
        meaning = role(table.names[column])
        merged, values = merge_spellings(
            texts,
            dates=meaning is Role.DATE or all(is_date(text) for text in texts if text),
            numbers=meaning in (Role.REPLICATE, Role.PERIOD),
        )
        return cls(column, table.names[column], merged[index], values)

    @property
    def is_blank(self) -> BoolArray:
        return np.asarray(self.index == (self.values.index("") if "" in self.values else -1))


@dataclass(frozen=True)
class Samples:
    """Each row's sample, the keys that name the samples, and what was done to the keys."""

    of_row: IntArray
    keys: list[Key]
    remarks: tuple[str, ...] = ()

    def __len__(self) -> int:
        return size(self.of_row)

    @cached_property
    def first_rows(self) -> IntArray:
        return first_rows(self.of_row)

    @property
    def labels(self) -> list[str]:
        return distinct_labels([key.label or "sample" for key in self.keys])

    def to_frame(self) -> pd.DataFrame:
        first = self.first_rows
        cells = [np.array(key.values, dtype=object)[key.index[first]] for key in self.keys]
        return pd.DataFrame(dict(zip(self.labels, cells, strict=True)), dtype=str)

    def name(self, row: int) -> str:
        return " ".join(key.values[key.index[row]] for key in self.keys)


def distinct_labels(labels: list[str]) -> list[str]:
    """The labels, with a number after each repeat."""
    seen: dict[str, int] = {}
    for label in labels:
        numbered, number = label, seen.get(label, 1)
        while numbered in seen:
            number += 1
            numbered = f"{label} {number}"
        seen |= {label: number, numbered: seen.get(numbered, 1)}
    return list(seen)


def group_rows(records: Records, request: Request, *, is_wide: bool) -> Samples:
    table = records.table
    if request.sample:
        columns = columns_named(table, request.sample, "--sample")
        if unusable := [table.label(c) for c in columns if c not in records.described]:
            columns_hold = "holds taxa or counts, so it cannot name samples"
            raise InputError(f"{table.source}: {unusable[0]} {columns_hold}. Correct --sample.")
        return _Grouper(table).by(columns)
    ignored = columns_found(table, request.ignore)
    free = [c for c in records.described if c not in ignored and table.body.codes[:, c].any()]
    samples = _by_convention(table, free, request, is_wide=is_wide)
    if samples.keys:
        return samples
    columns = _unconventional_keys(records, free, is_wide=is_wide)
    return _Grouper(table).by(columns) if columns else _unnamed(table, is_wide=is_wide)


def _by_convention(table: Table, free: list[int], request: Request, *, is_wide: bool) -> Samples:
    """An identifier if it tells all samples apart; otherwise site, date and replicate."""
    names = [name if column in free else "" for column, name in enumerate(table.names)]
    identifiers, sites, places, dates, periods, replicates = (
        with_role(names, meaning) for meaning in KEY_ROLES
    )
    stated = sorted(columns_found(table, request.site).intersection(free))
    plain = [*(sites or places)[:1], *(dates or periods)[:1], *replicates[:1]]
    unheaded = [column for column in free if is_wide and not table.names[column]]
    unheaded = [c for c in unheaded if table.body.transposed or not table.is_numeric(c)]
    if not (identifiers or sites or places or stated) and (plain or unheaded):
        # Dates and replicates alone name no sample if a column of another name has the sites.
        plain = [*_leading_label(table, free, plain), *plain]
    finer = [*stated, *sites[1:], *places, *dates[1:], *periods, *unheaded]
    grouper = _Grouper(table)
    described = grouper.by(plain, then=finer)
    if not identifiers:
        return described
    named = grouper.by(identifiers[:1], then=identifiers[1:])
    both = grouper.by([key.column for key in described.keys], then=identifiers)
    if len(both) == len(described) and replicates and len(described.keys) > 1:
        return described
    return named if len(both) == len(named) else both


def _leading_label(table: Table, free: list[int], taken: list[int]) -> list[int]:
    unexplained = [c for c in free if role(table.names[c]) is None and not table.is_numeric(c)]
    return [column for column in unexplained[:1] if column < min(taken, default=1) or column == 0]


def _unconventional_keys(records: Records, free: list[int], *, is_wide: bool) -> list[int]:
    """The column with an unfamiliar heading that names the samples, if there is just one."""
    table = records.table
    columns = [
        column
        for column in free
        if role(table.names[column]) in (None, Role.ROW_ID, Role.LABEL)
        and not describes_samples(table.names[column])
    ]
    if is_wide:
        return sorted(columns or free, key=table.is_numeric)[:1]
    groupings = {column: table.body.distinct(column)[0] for column in columns}
    taxon = pd.factorize(records.taxon)[0]
    repeats = size(taxon) < len(taxon)
    candidates = [
        column
        for column, index in groupings.items()
        if not numbers_the_rows(table.body, column)
        and 1 < size(index) < max(len(table), 4)
        and not (repeats and size(combine(taxon, index[records.row])) == size(taxon))
    ]
    if not candidates:
        return []
    finest = max(candidates, key=lambda column: size(groupings[column]))
    nested = all(
        size(combine(groupings[finest], groupings[column])) == size(groupings[finest])
        for column in candidates
    )
    if nested and repeats:
        return [finest]
    labels = [table.label(column) for column in candidates]
    raise InputError(
        f"{table.source}: it is unclear which columns name a sample. Give --sample with one or "
        f"more of {listing(labels)}; or, if the table is one sample, --ignore them."
    )


def _unnamed(table: Table, *, is_wide: bool) -> Samples:
    """Rows of a wide table go by their numbers; a long table is one sample, named for its file."""
    if is_wide:
        index = np.arange(len(table))
        is_frame = table.body.row_numbers[0] == 0
        values = [str(number) for number in (table.body.row_numbers if is_frame else index + 1)]
    else:
        index = np.zeros(len(table), dtype=np.int64)
        file, _, sheet = table.source.partition(", sheet ")
        values = [sheet or (PurePath(file).stem if "." in file else "1")]
    return Samples(index, [Key(-1, "sample", index, values)])


class _Grouper:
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
            of_row = combine(samples.of_row, key.index)
            if column in columns or size(of_row) > len(samples):
                samples = Samples(of_row, [*samples.keys, key], (*samples.remarks, *remarks))
        return samples

    def _filled_down(self, key: Key, earlier: Samples) -> tuple[Key, tuple[str, ...]]:
        """Repeat a value that is written only where it changes, as in a printed table."""
        blank = key.is_blank
        starts = np.diff(earlier.of_row, prepend=-1) != 0
        restated = (np.diff(key.index, prepend=-1) == 0) & ~blank & ~starts
        if not blank.any() or restated.any():
            return key, ()
        source = np.maximum.accumulate(np.where(~blank | starts, np.arange(len(blank)), 0))
        if not (filled := np.count_nonzero(blank & ~blank[source])):
            return key, ()
        remark = f"{counted(filled, 'blank')} in {self._table.label(key.column)} filled from before"
        return replace(key, index=key.index[source]), (remark,)


def check_named(table: Table, samples: Samples, *, is_wide: bool) -> None:
    """Refuse blanks that leave a row without a sample, or seem to cut it off from its own."""
    rows = np.bincount(samples.of_row)[samples.of_row]
    nameless = np.logical_and.reduce([key.is_blank for key in samples.keys])
    for key in samples.keys:
        if key.column < 0 or not (was_blank := table.body.codes[:, key.column] == BLANK).any():
            continue
        if is_wide:
            # Each row is a sample, so filling a blank must not join two.
            suspect = was_blank & (rows > 1)
        elif role(key.label) in (Role.SITE, Role.SAMPLE):
            suspect = key.is_blank
        else:
            suspect = key.is_blank & (rows < _LEAST_ROWS_OF_A_SAMPLE) & _has_sibling(samples, key)
        if (suspect := suspect | nameless).any():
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
