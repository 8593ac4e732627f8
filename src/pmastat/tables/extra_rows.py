"""Rows that are not data: repeated headers, units and totals."""

import re

import numpy as np

from pmastat.arrays import BoolArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import rough_values
from pmastat.tables.headings import is_summary
from pmastat.tables.sheet import BLANK
from pmastat.text import counted

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–]?|units?|%|#|n|no\.?|count|number|ind\w*\.?(/.*)?|text|name|date|deg\w*|°\w?"
    r"|[dmy]{2,4}[-/.][dmy]{2,3}[-/.][dmy]{2,4}|[mck]?[mg]2?|#q2:types|categorical|numeric",
    re.IGNORECASE,
)
_TOTAL = re.compile("tota[al]|summe|gesamt|yhteens", re.IGNORECASE)
_PLAIN = re.compile("sum|mean|average|avg|median|all samples", re.IGNORECASE)
_PLACE = re.compile(r"\b(creek|brook|river|lake|pond|run)$", re.IGNORECASE)


def without_repeated_headers(table: Table) -> Table:
    """Leave out a row of units under the header, and the headers of files pasted together."""
    names = np.array(table.names, dtype=object)
    column = next((column for column, name in enumerate(names) if name), 0)
    extra = np.zeros(len(table), dtype=bool)
    for code in np.flatnonzero(table.body.texts == names[column]):
        rows = np.flatnonzero(table.body.codes[:, column] == code)
        extra[rows] = (table.body.texts[table.body.codes[rows]] == names).all(axis=1)
    first = table.body.row(0)
    if len(table) > 1 and sum(map(bool, first)) > 1 and all(map(_UNIT.fullmatch, first)):
        extra[0] = True
    return _leave_out(table, extra, "headings or units")


def without_totals(table: Table, labels: list[int], amounts: list[int]) -> Table:
    """Leave out the rows that hold totals or means.

    Args:
        table: The rows.
        labels: The columns that name a row's sample or taxon.
        amounts: The columns of abundances.
    """
    body = table.body
    extra = np.zeros(len(table), dtype=bool)
    named = np.zeros(len(table), dtype=np.int16)
    for column in labels:
        extra |= body.matches(column, _says_total)
        named += body.codes[:, column] != BLANK
    unnamed = np.flatnonzero(named == 0)
    for column in set(range(body.width)).difference(amounts):
        extra[unnamed] |= body.take_rows(unnamed).matches(column, is_summary)

    # Elsewhere SUM may be a season, and MAX a site: such words count only in the closing rows.
    closing = []
    for row in range(len(table) - 1, 0, -1):
        label = max(body.texts[body.codes[row, labels]], default="")
        if named[row] != 1 or not is_summary(label) or _PLACE.search(label):
            break
        closing.append((row, label))
    if len(closing) > 1 or any(len(labels) > 1 or _PLAIN.fullmatch(text) for _, text in closing):
        extra[[row for row, _ in closing]] = True

    if len(table) > 2 and labels and not named[-1] and not extra[-1]:
        values = rough_values(body.take_rows(~extra).take_columns(amounts))
        extra[-1] = values[-1].any() and np.allclose(values[-1], values[:-1].sum(axis=0))
    return _leave_out(table, extra, "totals")


def _says_total(label: str) -> bool:
    return bool(_TOTAL.search(label)) and is_summary(label) and not _PLACE.search(label)


def _leave_out(table: Table, extra: BoolArray, what: str) -> Table:
    if not extra.any():
        return table
    if extra.all():
        raise InputError(f"{table.source} has {what}, but no rows of data.")
    unit = "column" if table.body.transposed else "row"
    return table.take(~extra).noting(f"{counted(int(extra.sum()), unit)} of {what} left out")
