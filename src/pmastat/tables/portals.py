"""Exports in which one column of values mixes counts with lengths, weights and densities."""

import re

import numpy as np

from pmastat.arrays import BoolArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.headings import KEY_ROLES, Role, role, stated_values, with_role, words
from pmastat.tables.samples import Grouper
from pmastat.text import counted, listing

_COUNT = re.compile(
    r"(total |individual |taxon |raw )?(counts?|abundance)|ind(iv\w*|s)?|organisms|specimens"
    r"|(number|no)( of)?( individuals| organisms)?|n|#|none|each|cnt|ct|(dna )?(sequence )?reads"
)
_MEASUREMENT = re.compile(
    r"length|weight|mass|width|height|volume|scale|\b([mck]?[mg]|ug|lb|oz)\b(?! ?2)|^in$"
)


def only_abundances(table: Table, keys: list[int], ignored: set[int]) -> tuple[Table, str | None]:
    """The rows of counts, or else of percentages or densities, and in that case which."""
    kind = None
    for column in with_role(table.names, Role.CHARACTERISTIC, Role.UNIT):
        if column not in ignored and not table.is_numeric(column):
            table, stated = _one_kind(table, column, keys)
            kind = kind or stated
    return table, kind


def units_of_others(table: Table, counts: list[int]) -> set[int]:
    """Beside a plain count, the unit columns that belong to a density, a length or the like."""
    if not all(role(table.names[column]) is Role.COUNT for column in counts):
        return set()
    return {
        column
        for column in with_role(table.names, Role.CHARACTERISTIC, Role.UNIT)
        if words(table.names[column]) == "organism quantity type"
        or (
            role(table.names[column]) is Role.UNIT
            and column
            and _is_quantity(table, column - 1, counts)
        )
    }


def _is_quantity(table: Table, column: int, counts: list[int]) -> bool:
    is_other = column not in counts and role(table.names[column]) not in KEY_ROLES
    return is_other and table.is_numeric(column)


def _one_kind(table: Table, column: int, keys: list[int]) -> tuple[Table, str | None]:
    kinds = {text: _kind(text) for text in table.body.distinct(column)[1] if text}
    found = set(kinds.values())
    if found <= {None}:
        return table, None
    usable = {kind for kind in found if kind and kind != "measurements"}
    wanted = "counts" if "counts" in usable else min(usable) if len(usable) == 1 else None
    spellings = {words(text) for text, kind in kinds.items() if kind == wanted}
    # An unknown characteristic is something else, but an unknown unit may be the same thing.
    is_unclear = None in found and role(table.names[column]) is Role.UNIT
    if wanted is None or is_unclear or (wanted == "densities" and len(spellings) > 1):
        raise InputError(
            f"{table.source}: {table.label(column)} says that the values are {listing(kinds)}. "
            "Keep the rows of one kind of abundance with --where "
            f"{table.label(column)}=VALUE; scales, lengths and weights cannot be used. If all "
            f"are counts, give --ignore {table.label(column)}."
        )
    is_wanted = table.body.matches(column, lambda text: kinds.get(text, wanted) == wanted)
    if len(usable) > 1:
        is_usable = table.body.matches(column, lambda text: kinds.get(text) in usable)
        _check_none_lost(table, column, keys, is_wanted, is_usable)
    kept = table.take(is_wanted)
    if others := [text for text, kind in kinds.items() if kind != wanted]:
        rows = counted(len(table) - len(kept), "row")
        kept = kept.noting(f"{rows} left out whose {table.label(column)} is {listing(others, 3)}")
    return kept, None if wanted == "counts" else wanted


def _check_none_lost(
    table: Table, column: int, keys: list[int], is_count: BoolArray, is_usable: BoolArray
) -> None:
    """Refuse to drop a sample that has densities or percentages but no counts."""
    samples = Grouper(table).by(keys)
    has_counts = np.bincount(samples.of_row, weights=is_count)[samples.of_row] > 0
    if (lost := is_usable & ~has_counts).any():
        row = int(np.argmax(lost))
        raise InputError(
            f"{table.place(row, column)}: sample {samples.name(row)} has no counts, only "
            f"{table.body.row(row)[column]}. Read one kind of value at a time, with --where "
            f"{table.label(column)}=VALUE."
        )


def _kind(text: str) -> str | None:
    spaced = words(text)
    if _COUNT.fullmatch(re.sub(r" (in|per) (sub ?)?sample$", "", spaced)):
        return "counts"
    return "measurements" if _MEASUREMENT.search(spaced) else stated_values(text)
