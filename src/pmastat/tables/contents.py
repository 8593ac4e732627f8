"""What a column's cells say about it, whatever its heading."""

import re

import numpy as np
import pandas as pd

from pmastat.arrays import BoolArray, FloatArray
from pmastat.tables.numbers import is_missing, is_number, to_number
from pmastat.tables.sheet import Sheet

_MOST_CELLS_CHECKED = 500_000
_LEAST_ROWS_CHECKED = 50
# What people write for an amount that they did not count.
_MARK = re.compile(
    r"[xp✓✔]|[+*?]+|present|many|few|abundant|common|rare|tntc|#.+[!?]"
    r"|([<>~≥≤]|ca?\.?|approx\.?) ?\d+|\d+ ?[?+*]",
    re.IGNORECASE,
)


def _spread(sheet: Sheet) -> Sheet:
    """An even spread of the rows, which is all of them unless the sheet is large."""
    rows = max(_MOST_CELLS_CHECKED // max(sheet.width, 1), _LEAST_ROWS_CHECKED)
    return sheet.take_rows(slice(None, None, len(sheet) // rows + 1))


def holds_text(sheet: Sheet) -> BoolArray:
    """For each column, whether most of its filled cells are words rather than amounts."""
    cells = _spread(sheet).codes
    index, codes = pd.factorize(cells.ravel())
    votes = [
        0 if is_missing(text) else -1 if is_number(text) or _MARK.fullmatch(text) else 1
        for text in sheet.texts[codes]
    ]
    return np.asarray(np.array(votes, dtype=np.int8)[index].reshape(cells.shape).sum(axis=0) > 0)


def rough_values(sheet: Sheet) -> FloatArray:
    """The numbers in a spread of the rows, with 0 for any other cell."""
    return all_values(_spread(sheet))


def all_values(sheet: Sheet) -> FloatArray:
    """The numbers in all the rows, with 0 for any other cell."""
    cells = sheet.codes
    index, codes = pd.factorize(cells.ravel())
    texts = sheet.texts[codes]
    readings = [np.array([to_number(text, mark) for text in texts]) for mark in ".,"]
    values = min(readings, key=lambda reading: np.isnan(reading).sum())
    return np.asarray(np.nan_to_num(values, posinf=0, neginf=0)[index].reshape(cells.shape))


def is_sum(total: FloatArray, parts: FloatArray) -> bool:
    """Whether one column is the sum of two or more others, and not all zero."""
    return parts.shape[1] > 1 and bool(total.any()) and np.allclose(total, parts.sum(axis=1))


def numbers_the_rows(sheet: Sheet, column: int) -> bool:
    """Whether a column runs 1, 2, 3, ... or 0, 1, 2, ..."""
    texts = list(sheet.texts[sheet.codes[:20, column]])
    runs = ([str(start + row) for row in range(len(texts))] for start in (0, 1))
    return len(texts) > 3 and texts in runs
