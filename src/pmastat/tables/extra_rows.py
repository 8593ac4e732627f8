"""Rows that are not data: repeated headers, units and totals."""

import re

import numpy as np
from numpy.typing import NDArray

from pmastat.arrays import BoolArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import all_values, is_sum
from pmastat.tables.headings import is_summary
from pmastat.tables.sheet import BLANK, Sheet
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
    named = np.zeros(len(table), dtype=np.int32)
    for column in labels:
        extra |= body.matches(column, _says_total)
        named += body.codes[:, column] != BLANK
    unnamed = np.flatnonzero(named == 0)
    for column in set(range(body.width)).difference(amounts):
        extra[unnamed] |= body.take_rows(unnamed).matches(column, is_summary)

    extra[_closing_statistics(body, labels, named)] = True
    if len(table) and not extra[-1]:
        extra[-1] = _ends_with_sum(body, labels, amounts, ~extra)
    return _leave_out(table, extra, "totals")


def _closing_statistics(body: Sheet, labels: list[int], named: NDArray[np.int32]) -> list[int]:
    """The last rows, if labelled Mean, SD and so on. Elsewhere SUM may be a season, MAX a site."""
    closing = {}
    for row in range(len(body) - 1, 0, -1):
        label = max(body.texts[body.codes[row, labels]], default="")
        if named[row] != 1 or not is_summary(label) or _PLACE.search(label):
            break
        closing[row] = label
    is_plain = len(closing) > 1 or len(labels) > 1 or any(map(_PLAIN.fullmatch, closing.values()))
    return list(closing) if is_plain else []


def _ends_with_sum(body: Sheet, labels: list[int], amounts: list[int], is_data: BoolArray) -> bool:
    """Whether the last row, labelled All or not at all, adds up the others."""
    label = "".join(body.texts[body.codes[-1, labels]])
    if not labels or label.lower() not in ("", "all"):
        return False
    values = all_values(body.take_rows(is_data).take_columns(amounts))
    return is_sum(values[-1], values[:-1].T)


def _says_total(label: str) -> bool:
    return bool(_TOTAL.search(label)) and is_summary(label) and not _PLACE.search(label)


def _leave_out(table: Table, extra: BoolArray, what: str) -> Table:
    if not extra.any():
        return table
    if extra.all():
        raise InputError(f"{table.source} has {what}, but no rows of data.")
    unit = "column" if table.body.transposed else "row"
    return table.take(~extra).noting(f"{counted(int(extra.sum()), unit)} of {what} left out")
