"""Rows that are not data: repeated headers, units and totals."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pmastat.arrays import BoolArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import all_values, is_sum
from pmastat.tables.headings import KEY_ROLES, Role, is_summary, role, stated_values
from pmastat.tables.sheet import BLANK, Sheet
from pmastat.text import counted, fold

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–]?|units?|%|#|n|no\.?|count|number|(ind\w*\.?|no\.?|n|#) ?/.*|ind\w*\.?"
    r"|text|name|date|deg\w*|°\w?"
    r"|[dmy]{2,4}[-/.][dmy]{2,3}[-/.][dmy]{2,4}|[mck]?[mg]2?|#q2:types|categorical|numeric",
    re.IGNORECASE,
)
_TOTAL = re.compile("tota[al]|summe|gesamt|yhteens", re.IGNORECASE)
_PLAIN = re.compile("sum|mean|average|avg|median|all samples", re.IGNORECASE)
_TOTAL_OF = re.compile(r"total .+", re.IGNORECASE)
_MEAN_OF = re.compile(r".+ \(?(mean|average|avg)\)?", re.IGNORECASE)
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
    is_telling = sum(map(bool, first)) > 1 or any(map(stated_values, filter(None, first)))
    if len(table) > 1 and is_telling and all(map(_UNIT.fullmatch, first)):
        extra[0] = True
        table = replace(table, units=tuple(first))
    return _leave_out(table, extra, "headings or units")


def without_totals(
    table: Table, labels: list[int], amounts: list[int], ranks: Iterable[int] = ()
) -> Table:
    """Leave out the rows that hold totals or means.

    Args:
        table: The rows.
        labels: The columns that name a row's sample or taxon.
        amounts: The columns of abundances.
        ranks: The columns of higher taxa, in which a pivot table labels its subtotals.
    """
    body = table.body
    extra = np.zeros(len(table), dtype=bool)
    named = np.zeros(len(table), dtype=np.int32)
    for column in labels:
        extra |= _total_rows(table, column, amounts)
        named += body.codes[:, column] != BLANK
    for column in ranks:
        extra |= body.matches(column, _says_total)
    unnamed = np.flatnonzero(named == 0)
    for column in set(range(body.width)).difference(amounts):
        extra[unnamed] |= body.take_rows(unnamed).matches(column, is_summary)

    extra[_closing_statistics(body, labels, amounts, named)] = True
    if len(table) and not extra[-1]:
        extra[-1] = _ends_with_sum(body, labels, amounts, ~extra)
    return _leave_out(table, extra, "totals")


def _total_rows(table: Table, column: int, amounts: list[int]) -> BoolArray:
    """The rows that one column labels as totals, or as the mean of a site's replicates."""
    body = table.body
    is_mean = (_PLAIN if role(table.names[column]) is Role.REPLICATE else _MEAN_OF).fullmatch
    found = body.matches(column, lambda label: _says_total(label) or is_mean(label))
    if len(amounts) > 1 and role(table.names[column]) in KEY_ROLES:
        for row in np.flatnonzero(found).tolist():
            label = body.texts[body.codes[row, column]]
            if _TOTAL_OF.fullmatch(label) and role(label) is Role.SUMMARY:
                found[row] = _tops_a_neighbour(body, row, amounts)
    return found


def check_total_sites(table: Table, keys: list[int], taxon: int) -> None:
    """Refuse a long table's key such as Total Refinery, unless it totals another key or all."""
    for column in keys:
        index, labels = table.body.distinct(column)
        for number, label in enumerate(labels):
            if not (_TOTAL_OF.fullmatch(label) and _says_total(label)):
                continue
            rest = fold(label).removeprefix("total ")
            names_taxa = (index == number) & table.body.matches(taxon, _is_name)
            is_total = rest.split()[0] == "all" or rest in map(fold, labels)
            if not is_total and names_taxa.any():
                raise InputError(
                    f"{table.place(int(np.argmax(names_taxa)), column)}: {label!r} could name a "
                    "sample or a total. Rename the sample, or delete the rows if they are totals."
                )


def _is_name(text: str) -> bool:
    return bool(text) and not is_summary(text)


def _tops_a_neighbour(body: Sheet, row: int, amounts: list[int]) -> bool:
    """A subtotal does so in every column; a site called Total Petroleum outfall does not."""
    start = max(row - 1, 0)
    values = all_values(body.take_rows(slice(start, row + 2)).take_columns(amounts))
    return int((values[row - start] >= values).all(axis=1).sum()) > 1


def without_traits(table: Table, key: int) -> Table:
    """Leave out a wide table's first rows if they give each taxon's tolerance, code or the like."""
    extra = np.zeros(len(table), dtype=bool)
    for row, label in enumerate(table.take(slice(len(table) - 1)).take(slice(10)).text(key)):
        if len(label) <= 2 or role(label) is not Role.TRAIT:
            break
        extra[row] = True
    return _leave_out(table, extra, "taxon traits")


def _closing_statistics(
    body: Sheet, labels: list[int], amounts: list[int], named: NDArray[np.int32]
) -> list[int]:
    """The last rows, if labelled Mean, SD and so on. Elsewhere SUM may be a season, MAX a site."""
    closing = {}
    for row in range(len(body) - 1, 0, -1):
        label = max(body.texts[body.codes[row, labels]], default="")
        if named[row] != 1 or not is_summary(label) or _PLACE.search(label):
            break
        if label.lower() == "sum" and not _tops_a_neighbour(body, row, amounts):
            break
        closing[row] = label
    is_plain = len(labels) > 1 or any(
        _PLAIN.fullmatch(t) or _says_total(t) for t in closing.values()
    )
    if is_plain or len(closing) < 2:
        return list(closing) if is_plain else []
    values = all_values(body.take_columns(amounts))
    data, statistics = np.split(values, [min(closing)])
    extremes = (statistics == data.min(axis=0)) | (statistics == data.max(axis=0))
    return list(closing) if extremes.all(axis=1).any() else []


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
