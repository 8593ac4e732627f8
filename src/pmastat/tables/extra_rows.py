"""Rows that are not data: repeated headers, units and totals."""

import re

import numpy as np

from pmastat.tables.cells import Table
from pmastat.tables.contents import rough_values
from pmastat.tables.headings import is_statistic, is_summary
from pmastat.tables.sheet import BLANK
from pmastat.text import counted

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–]?|units?|%|#|n|no\.?|count|number|ind\w*\.?(/.*)?|text|name|date|deg\w*|°\w?"
    r"|[dmy]{2,4}[-/.][dmy]{2,3}[-/.][dmy]{2,4}|[mck]?[mg]2?|#q2:types|categorical|numeric",
    re.IGNORECASE,
)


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
    unnamed = (body.codes[:, labels] == BLANK).any(axis=1)
    extra = np.zeros(len(table), dtype=bool)
    for column in labels:
        extra |= body.matches(column, _is_total)
    # A row that lacks a label may say Total in any column, and in more words.
    rows = np.flatnonzero(unnamed)
    incomplete = body.take_rows(rows)
    for column in set(range(body.width)) - set(amounts):
        extra[rows] |= incomplete.matches(column, is_summary if column in labels else is_statistic)
    if len(table) > 2 and labels and not body.codes[-1, labels].any() and not extra[-1]:
        values = rough_values(body.take_rows(~extra).take_columns(amounts))
        extra[-1] = values[-1].any() and np.allclose(values[-1], values[:-1].sum(axis=0))
    return _leave_out(table, extra, "totals")


def _is_total(label: str) -> bool:
    # MAX, MIN or SD may be a site's code, and Total Creek its name.
    start = label[:6].lower()
    if label.lower().endswith(("total", "totals")) or start in ("total ", "total:", "subtot"):
        return is_summary(label) and not re.search(r"(?i)\b(creek|brook|river|lake|run)$", label)
    return start.startswith(("tot", "sum", "som", "mean", "ave", "ges", "yht")) and is_statistic(
        label
    )


def _leave_out(table: Table, extra: np.ndarray, what: str) -> Table:
    if not extra.any():
        return table
    unit = "column" if table.body.transposed else "row"
    return table.take(~extra).noting(f"{counted(int(extra.sum()), unit)} of {what} left out")
