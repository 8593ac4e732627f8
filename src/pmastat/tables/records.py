"""The form that every layout is brought to, before its rows are grouped into samples."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from pmastat.affinity.validation import MAX_COUNT
from pmastat.arrays import FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.numbers import DASHES, parse_numbers
from pmastat.tables.request import Layout
from pmastat.tables.sheet import factorize
from pmastat.tables.spellings import comparable

Ranks: TypeAlias = dict[str, dict[str, str]]
"""For each taxon, its names by rank."""


@dataclass(frozen=True)
class Records:
    """Abundances, each tied to a taxon and to the row that describes its sample.

    Attributes:
        layout: The layout that they came from.
        table: The rows.
        described: The table's columns that may name or describe samples.
        row: For each abundance, its row.
        taxon: For each abundance, its index into `taxa`.
        value: The abundances.
        taxa: The names, which may repeat in other spellings.
        ranks: What rank columns say of the taxa.
        stated_values: `percentages` or `densities`, if the file says so.
        notes: Sentences on what was decided.
        titled_values: `percentages` or `densities`, if only a title says so.
    """

    layout: Layout
    table: Table
    described: list[int]
    row: IntArray
    taxon: IntArray
    value: FloatArray
    taxa: list[str]
    ranks: Ranks = field(default_factory=dict)
    stated_values: str | None = None
    notes: tuple[str, ...] = ()
    titled_values: str | None = None

    @property
    def is_wide(self) -> bool:
        """Whether each row of the table is a whole sample."""
        return self.layout in (Layout.SAMPLES_IN_ROWS, Layout.TAXA_IN_ROWS)


def abundances(table: Table, columns: Collection[int], *, blank_is_zero: bool) -> FloatArray:
    """Columns as numbers that are not negative, rows by columns."""
    remedy = "Write the number of individuals, or 0 for none"
    values = parse_numbers(
        table.body,
        columns,
        table.place,
        decimal=table.decimal,
        empty=["", *DASHES] if blank_is_zero else [],
        fill=0.0,
        remedy=f"{remedy}; --ignore leaves out what is no taxon."
        if blank_is_zero
        else f"{remedy}.",
    )
    if values.size and not 0 <= values.min() <= values.max() <= MAX_COUNT:
        row, column = np.argwhere((values < 0) | (values > MAX_COUNT))[0]
        value = values[row, column]
        raise InputError(
            f"{table.place(row, list(columns)[column])}: {value:g} is "
            f"{'negative' if value < 0 else 'too large'}, so it is no abundance. {remedy}."
        )
    return values


def has_percent_signs(table: Table, columns: Sequence[int]) -> bool:
    top = table.body.take_rows(slice(100)).take_columns(columns)
    return any(text.endswith("%") for text in top.texts[np.unique(top.codes)])


def merge_spellings(texts: Sequence[str], heading: str = "") -> tuple[IntArray, list[str]]:
    """Each text's index into the distinct values, and each value as it was first spelt."""
    keys = comparable(texts, heading)
    index = pd.factorize(np.array(keys, dtype=object))[0]
    return index, [texts[first] for first in first_rows(index)]


def first_rows(group: IntArray) -> IntArray:
    """Where each group first appears, for groups numbered in order of appearance."""
    highest = np.maximum.accumulate(group)
    return np.append(group[:1], np.flatnonzero(highest[1:] != highest[:-1]) + 1)


def combine(group: IntArray, other: IntArray) -> IntArray:
    """Number the combinations of two groupings in order of appearance."""
    return factorize(group * size(other) + other)[0]


def size(group: IntArray) -> int:
    """The number of groups."""
    return int(group.max(initial=-1)) + 1
