"""Exports in which one column of values mixes counts with lengths, weights and densities."""

import re

from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.headings import Role, stated_values, with_role, words
from pmastat.text import counted, listing

_COUNT = re.compile(
    r"(total |individual |taxon |raw )?(counts?|abundance)|individuals?|ind|organisms|specimens"
    r"|(number|no)( of)?( individuals| organisms)?|n|#|none|(dna )?(sequence )?reads"
)
_MEASUREMENT = re.compile(
    r"length|weight|mass|width|height|volume|\b([mck]?[mg]|ug|lb|oz|in)\b(?! ?2)"
)


def only_abundances(table: Table, ignored: set[int]) -> tuple[Table, str | None]:
    """The rows whose values are counts, or else all are percentages or densities, and which."""
    kind = None
    for role in (Role.CHARACTERISTIC, Role.UNIT):
        for column in with_role(table.names, role):
            if column not in ignored and not table.is_numeric(column):
                table, stated = _one_kind(table, column)
                kind = kind or stated
    return table, kind


def _one_kind(table: Table, column: int) -> tuple[Table, str | None]:
    kinds = {text: _kind(text) for text in table.body.distinct(column)[1] if text}
    found = set(kinds.values())
    if found <= {None}:
        return table, None
    usable = found - {None, "measurements"}
    wanted = "counts" if "counts" in usable else usable.pop() if len(usable) == 1 else None
    spellings = {words(text) for text, kind in kinds.items() if kind == wanted}
    if wanted is None or (wanted == "densities" and len(spellings) > 1):
        raise InputError(
            f"{table.source}: {table.label(column)} says that the values are {listing(kinds)}. "
            "Keep the rows of one kind of abundance with --where "
            f"{table.label(column)}=VALUE; lengths and weights cannot be used."
        )
    kept = table.take(table.body.matches(column, lambda text: kinds.get(text, wanted) == wanted))
    if others := [text for text, kind in kinds.items() if kind != wanted]:
        rows = counted(len(table) - len(kept), "row")
        kept = kept.noting(f"{rows} left out whose {table.label(column)} is {listing(others, 3)}")
    return kept, None if wanted == "counts" else wanted


def _kind(text: str) -> str | None:
    spaced = words(text)
    if _COUNT.fullmatch(spaced):
        return "counts"
    return "measurements" if _MEASUREMENT.search(spaced) else stated_values(text)
