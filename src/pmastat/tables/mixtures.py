"""Stopping before rows that belong apart are put together."""

import re
from collections.abc import Iterable

import numpy as np

from pmastat.arrays import IntArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import numbers_the_rows
from pmastat.tables.headings import (
    KEY_ROLES,
    ROW_ROLES,
    TAXON_ROLES,
    VALUE_ROLES,
    Role,
    is_stage_label,
    role,
    with_role,
)
from pmastat.tables.records import Records, combine, first_rows, size
from pmastat.tables.request import Request, columns_found
from pmastat.tables.samples import Key, Samples
from pmastat.text import counted, fold, listing

_ROWS_OF_A_PART = 5
_GEAR = re.compile(
    r"(?:petite |travell?ing )?(kick|ponar|surber|hess|ekman|multi-? ?plate|hester-? ?dendy|sweep)"
    r"[- ]?(?:net|grab|sampler?)?"
)
_STAGE_CODES = frozenset(["l", "p", "a", "n", "i", "j", "x", "lv", "pu", "ad", ""])


def check_one_method(table: Table, request: Request, columns: Iterable[int] = ()) -> None:
    """Refuse several sampling methods, unless an option shows that the user knows of them.

    Any of `columns` that holds the names of gear is a method column, whatever its heading.
    """
    known = columns_found(table, [*request.sample, *request.where, *request.ignore])
    geared = [c for c in columns if role(table.names[c]) is None and _holds_gear(table, c)]
    for column in [*with_role(table.names, Role.METHOD), *geared]:
        if column in known:
            continue
        key = Key.of(table, column)
        commonest = np.argsort(-np.bincount(key.index), kind="stable")
        if len(methods := [key.values[value] for value in commonest if key.values[value]]) > 1:
            name = table.label(column)
            raise InputError(
                f"{table.source}: {name} has several methods ({listing(methods)}), whose samples "
                f"are not comparable. Choose one with --where {_typed(f'{name}={methods[0]}')}, "
                f"or add {name} to --sample to keep them all."
            )


def _holds_gear(table: Table, column: int) -> bool:
    texts = table.body.take_rows(slice(None, None, len(table) // 5000 + 1)).distinct(column)[1]
    return len({match[1] for text in texts[:50] if (match := _GEAR.fullmatch(fold(text)))}) > 1


def check_not_merged(records: Records, samples: Samples, columns: list[int]) -> None:
    """Refuse keys that join visits or replicates which one of the columns tells apart."""
    table = records.table
    candidates = [c for c in columns if not _describes_rows(table, c)]
    candidates.sort(key=lambda column: role(table.names[column]) not in KEY_ROLES)
    for column in candidates:
        split = _split_samples(records, samples.of_row, table.body.distinct(column)[0])
        if len(split):
            name = table.label(column)
            example = samples.name(samples.first_rows[split[0]])
            keys = [table.label(key.column) for key in samples.keys if key.column >= 0]
            raise InputError(
                f"{table.source}: {name} splits {counted(len(split), 'sample')} (such as "
                f"{example}) into parts that look like separate samples. Give --sample "
                f"{_typed(','.join([*keys, name]))} to keep them apart, or --ignore {_typed(name)} "
                "to add them up."
            )


def _describes_rows(table: Table, column: int) -> bool:
    meaning = role(table.names[column])
    if numbers_the_rows(table.body, column) and meaning in (None, Role.ROW_ID):
        return True
    if meaning is not None:
        # A column called ID may number the rows, or the samples.
        return meaning in (*ROW_ROLES, *TAXON_ROLES, *VALUE_ROLES) and meaning is not Role.ROW_ID
    texts = {text.lower() for text in table.body.distinct(column)[1]}
    return ("l" in texts and texts <= _STAGE_CODES) or all(map(is_stage_label, texts - {""}))


def _split_samples(records: Records, sample: IntArray, value: IntArray) -> IntArray:
    """The samples that the values split, if the parts are typically large and share taxa."""
    part = combine(sample, value)
    sample_of_part = sample[first_rows(part)]
    is_split = np.bincount(sample_of_part) > 1
    rows = np.bincount(part)[is_split[sample_of_part]]
    if records.is_wide:
        return np.flatnonzero(is_split)  # each part is a whole row of taxa
    if not rows.size or np.median(rows) < _ROWS_OF_A_PART:
        return np.array([], dtype=np.int64)

    def taxa_per_sample(group: IntArray) -> IntArray:
        first = first_rows(combine(group[records.row], records.taxon))
        return np.bincount(sample[records.row[first]], minlength=size(sample))

    shared = taxa_per_sample(part) - taxa_per_sample(sample)
    is_typical = 2 * np.count_nonzero(shared) >= is_split.sum()
    return np.flatnonzero(shared >= (1 if is_typical else _ROWS_OF_A_PART))


def _typed(argument: str) -> str:
    return f'"{argument}"' if any(mark in argument for mark in " ()#&;'") else argument
