"""Numbers as people write them: decimal commas, thousands separators, percent signs."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

from pmastat.arrays import BoolArray, FloatArray
from pmastat.errors import InputError
from pmastat.tables.sheet import Sheet

DASHES = frozenset(["-", "--", "–", "—", "−", "‐", "‒"])
MISSING = frozenset(["", ".", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", *DASHES])
"""Lower-case texts that say that there is no value."""

_NAMES = {".": "point", ",": "comma"}


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+"
    number = rf"(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+]?(?:{number})(?:[eE][-+]?\d{{1,3}})?(?: ?%)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans("", "", ", '’%"),
    ",": str.maketrans(",", ".", ". '’%"),
}


def to_number(text: str, decimal: str = ".") -> float:
    """The number that a text spells with this decimal mark, or NaN."""
    if not text.isascii():
        # Only spaces and full-width forms are normalised: 12² is a footnote, not 122.
        text = re.sub(r"[\s！-～]", lambda m: unicodedata.normalize("NFKC", m[0]), text)
        text = text.replace("−", "-")
    if _PATTERNS[decimal].fullmatch(text):
        return float(text.translate(_TO_PYTHON[decimal]))
    return np.nan


def is_number(text: str) -> bool:
    """Whether a text is a number with either decimal mark."""
    return not (np.isnan(to_number(text, ".")) and np.isnan(to_number(text, ",")))


def is_missing(text: str) -> bool:
    return text.lower() in MISSING


def parse_numbers(
    sheet: Sheet,
    columns: Collection[int],
    place: Callable[[int, int], str],
    *,
    decimal: str | None,
    empty: Collection[str] = (),
    fill: float = np.nan,
    remedy: str = "Correct the cell.",
) -> FloatArray:
    """Columns that share a decimal mark as numbers, rows by columns.

    Args:
        sheet: The cells.
        columns: The columns to parse.
        place: Names a cell, given its row and column.
        decimal: The decimal mark, or None to infer it.
        empty: Lower-case texts that stand for `fill`.
        fill: Their value.
        remedy: What to tell the user about any other text that is not a number.
    """
    chosen = list(columns)
    block = sheet.take_columns(chosen).codes
    flat, codes = pd.factorize(block.T.ravel())
    index = flat.reshape(block.shape[::-1]).T
    texts: list[str] = sheet.texts[codes].tolist()

    def describe(wrong: BoolArray) -> str:
        row, column = np.unravel_index(np.argmax(wrong[index]), index.shape)
        return f"{place(int(row), chosen[column])}: {texts[index[row, column]]!r}"

    values = _read(sheet, texts, describe, decimal)
    blank = np.array([text.lower() in empty for text in texts], dtype=bool)
    wrong = ~np.isfinite(values) & ~blank
    if wrong.any():
        others = np.count_nonzero(wrong[index]) - 1
        cell = re.sub(r": ''$", ": an empty cell", describe(wrong))
        also = f" (nor are {others:,} more cells)" if others > 1 else ""
        raise InputError(f"{cell} is not a number{also}. {remedy}")
    return np.where(blank, fill, values)[index]


def _read(
    sheet: Sheet, texts: list[str], describe: Callable[[BoolArray], str], decimal: str | None
) -> FloatArray:
    """The values under the decimal mark that the texts, or else the rest of the file, imply."""
    point = _with_points(texts)
    uses_points = sheet.separator in ("", ",") and not sheet.typed and decimal != ","
    if uses_points and "," not in "".join(texts):
        return point
    comma = np.array([to_number(text, ",") for text in texts])
    if not sheet.separator:
        # A workbook's own numbers arrive with points; only typed text can have commas.
        typed = np.array(["," in text or text in sheet.typed for text in texts], dtype=bool)
        comma = np.where(typed, comma, point)
    if decimal:
        return point if decimal == "." else comma
    only_point, only_comma = np.isnan(comma) & ~np.isnan(point), np.isnan(point) & ~np.isnan(comma)
    if only_point.any() and only_comma.any():
        raise InputError(
            f"{describe(only_comma)} has a decimal comma, but {describe(only_point)} has a "
            "decimal point. Use one of the two throughout."
        )
    ambiguous = (point < comma) | (point > comma)
    if only_comma.any() or only_point.any() or not ambiguous.any():
        return comma if only_comma.any() else point
    mark = "." if sheet.separator == "," else _mark_elsewhere(sheet)
    if mark is None:
        raise InputError(
            f"{describe(ambiguous)} may have a decimal mark or a thousands separator. "
            "Say which is the decimal mark with --decimal point or --decimal comma."
        )
    return point if mark == "." else comma


def _with_points(texts: list[str]) -> FloatArray:
    """The texts as numbers with decimal points: at once, if they are only digits and points."""
    if re.fullmatch(r"[0-9.]*", "".join(texts)):
        with contextlib.suppress(ValueError):
            return np.array([text or "nan" for text in texts], dtype=np.float64)
    return np.array([to_number(text, ".") for text in texts])


def _mark_elsewhere(sheet: Sheet) -> str | None:
    """The decimal mark of the sheet's other numbers, if they agree."""
    decimals = re.compile(r"-?\d+([.,])(\d{1,2}|\d{4,})")
    marks = {match[1] for match in map(decimals.fullmatch, sheet.texts) if match}
    # Points prove nothing in a workbook, nor beside semicolons, where 1.10 is likely a label.
    if len(marks) != 1 or (marks == {"."} and (sheet.typed or sheet.separator == ";")):
        return None
    return marks.pop()


def decimal_mark(option: str | None) -> str | None:
    """The mark that --decimal names."""
    for mark, name in _NAMES.items():
        if option in (mark, name):
            return mark
    if option is not None:
        raise InputError(f"--decimal must be point or comma, not {option!r}.")
    return None
