"""One column of observations, or a table of values and counts, from a file or a data frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pmastat.arrays import BoolArray, FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.categories import categories_of
from pmastat.tables.cells import Source, Table, Where, parse_where, read_table
from pmastat.tables.extra_rows import without_repeated_headers, without_totals
from pmastat.tables.numbers import is_missing
from pmastat.tables.records import combine, first_rows
from pmastat.tables.request import column_names, columns_found, columns_named
from pmastat.tables.samples import Key
from pmastat.tables.value_columns import choose_columns
from pmastat.text import counted, fold, listing

BLANK_GROUP = "(blank)"
_USUAL_HEADINGS = ("value", "count", "frequency", "length")
_SPOILT_NUMBER = re.compile(
    r"#.*[!?]|[-+]?(inf|infinity|∞)|\D{0,14}\d[\d.,]*\D{0,8}", re.IGNORECASE
)


@dataclass(frozen=True)
class Group:
    """The rows that share their values in the grouping columns."""

    key: tuple[str, ...]
    values: FloatArray | NDArray[np.object_]
    counts: FloatArray | None


@dataclass(frozen=True)
class Column:
    """A column's observations in groups.

    Attributes:
        source: The file's name.
        name: The column's heading.
        by: The headings of the grouping columns.
        groups: In order of appearance; just one, with an empty key, without grouping columns.
        labels: Every category, if the column holds text.
        is_ordered: Whether the order of those categories means anything.
        notes: What was read and what was left out.
    """

    source: str
    name: str
    by: tuple[str, ...]
    groups: list[Group]
    labels: list[str] | None
    is_ordered: bool
    notes: tuple[str, ...]


def read_observations(
    source: Source,
    *,
    column: str | None = None,
    count: str | None = None,
    by: str | Sequence[str] | None = None,
    where: Where = None,
    sheet: str | None = None,
    decimal: str | None = None,
    whole: bool = True,
) -> Column:
    """Read a column, leaving out missing values. With `whole`, fractions are refused."""
    named = [name for name in (column, count) if name] + list(column_names(by))
    headings = named or _USUAL_HEADINGS
    table = read_table(
        source, sheet=sheet, where=where, headings=headings, headerless=True, decimal=decimal
    )
    if column is None:
        _check_lone_heading(table)
    table = without_repeated_headers(table)
    grouping = columns_named(table, column_names(by), "--by")
    settled = {*grouping, *columns_found(table, list(parse_where(where)))}
    value_column, count_column = choose_columns(table, column, count, settled)
    table = _without_totals(table, value_column, count_column)

    values, present = _values(table, value_column, whole=whole)
    counts = None if count_column is None else _counts(table, count_column)
    if counts is not None:
        present &= ~np.isnan(counts)
    rows = np.flatnonzero(present if counts is None else present & (counts > 0))
    name = table.label(value_column)
    if not len(rows):
        raise InputError(f"{table.source}: {name} has no observations. Choose another --column.")

    n = len(rows) if counts is None else round(counts[rows].sum())
    summary = f"{table.source}: {counted(n, 'observation')} of {name}"
    if count_column is not None:
        summary += f", with frequencies from {table.label(count_column)}"
    left_out = [*table.notes]
    if missing := int(np.count_nonzero(~present)):
        left_out.append(f"{counted(missing, 'row')} with a missing value left out")
    groups = [
        Group(key, values[members], None if counts is None else counts[members])
        for key, members in _groups(table, grouping, rows)
    ]
    if grouping:
        filled = {group.key for group in groups}
        every = _groups(table, grouping, np.arange(len(table))) if len(rows) < len(table) else []
        if empty := [" ".join(key) for key, _ in every if key not in filled]:
            left_out.append(f"no observations in {listing(empty)}")
    labels, is_ordered = None, False
    if values.dtype == object:
        labels, is_ordered = categories_of(set(values[present].tolist()), source, name)
    by_names = tuple(table.label(c) for c in grouping)
    notes = ("; ".join([summary, *left_out]) + ".",)
    return Column(table.source, name, by_names, groups, labels, is_ordered, notes)


def _check_lone_heading(table: Table) -> None:
    """In one column, a spoilt first value passes for the heading, and the heading for a title."""
    is_under_title = len(table.names) == 1 and table.body.row_numbers[0] > 2
    if is_under_title and _SPOILT_NUMBER.fullmatch(table.names[0]):
        raise InputError(
            f"{table.source}: {table.names[0]!r} may be the heading or a value that is not a "
            "number. Correct the cell, or give the heading with --column."
        )


def _without_totals(table: Table, values: int, counts: int | None) -> Table:
    texts = [column for column in range(len(table.names)) if not table.is_numeric(column)]
    if counts is None:
        return without_totals(table, texts, [values])
    return without_totals(table, sorted({*texts, values}), [counts])


def _values(
    table: Table, column: int, *, whole: bool
) -> tuple[FloatArray | NDArray[np.object_], BoolArray]:
    """The column as numbers or labels, and where it is not missing."""
    if table.is_numeric(column):
        numbers = table.numbers(column, missing=True)
        if whole:
            advice = "is not a whole number. Group measurements with --bin-width, such as 1."
            _refuse(table, column, numbers % 1 > 0, advice)
        return numbers, ~np.isnan(numbers)
    key = Key.of(table, column)
    # Among labels such as none, light and heavy, the first is an observation.
    present = np.array([not is_missing(text) or fold(text) == "none" for text in key.values])
    return np.array(key.values, dtype=object)[key.index], present[key.index]


def _counts(table: Table, column: int) -> FloatArray:
    counts = table.numbers(column, missing=True)
    advice = "is no frequency. Give the number of times that the value was observed."
    _refuse(table, column, (counts < 0) | (counts % 1 > 0), advice)
    return counts


def _refuse(table: Table, column: int, wrong: BoolArray, advice: str) -> None:
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(f"{table.place(row, column)}: {table.body.row(row)[column]} {advice}")


def _groups(
    table: Table, columns: list[int], rows: IntArray
) -> list[tuple[tuple[str, ...], IntArray]]:
    """Each group's key and rows."""
    if not columns:
        return [((), rows)]
    keys = [Key.of(table, column) for column in columns]
    group = np.zeros(len(rows), dtype=np.int64)
    for key in keys:
        group = combine(group, key.index[rows])
    members = np.split(rows[np.argsort(group, kind="stable")], np.cumsum(np.bincount(group))[:-1])
    names = [
        tuple(key.values[key.index[row]] or BLANK_GROUP for key in keys)
        for row in rows[first_rows(group)]
    ]
    return list(zip(names, members, strict=True))
