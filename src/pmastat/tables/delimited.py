"""CSV and TSV files to a sheet."""

import csv
import io
import re
from itertools import islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from pmastat.errors import InputError
from pmastat.tables.numbers import is_number
from pmastat.tables.parsing import parse
from pmastat.tables.sheet import BLANK, Codes, Sheet, TextPool, check_size

_SEPARATORS = ",;\t|"
_HEAD_LINES = 200
_SNIFFED_CHARACTERS = 20_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)


def read_delimited(name: str, data: bytes) -> Sheet:
    """The cells of a text file, whatever its encoding and separator."""
    data = _as_utf8(name, data)
    stream = io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")
    head = list(islice(stream, _HEAD_LINES))
    first_row = 1
    if head and (stated := _SEPARATOR_LINE.fullmatch(head[0])):
        separator, first_row = stated[1], 2
        data, head = data[len(head[0].rstrip("\n").encode()) :], ["\n", *head[1:]]
    else:
        separator = _separator(head)
    try:
        rows = list(csv.reader(head, delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}. Save it as CSV or xlsx.") from error
    lengths = [len(row) for row in rows]
    width = max(lengths, default=0)
    check_size(name, data.count(b"\n") or data.count(b"\r"), width)

    pool = TextPool()
    try:
        codes = parse(data, separator, rows, pool)
    except pd.errors.ParserError as error:
        raise _explained(name, error, separator) from error
    _add_corner(codes, lengths)
    sheet = pool.sheet(name, codes[first_row - 1 :], separator, first_row)
    _check_lengths(sheet, lengths)
    return sheet


def _as_utf8(name: str, data: bytes) -> bytes:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(
            f"{name} is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as xlsx or as 'CSV UTF-8'."
        )
    return data if match.encoding == "utf_8" and not match.bom else str(match).encode()


def _separator(head: list[str]) -> str:
    lines = [line for line in head if line.strip()]
    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
    if present == [","] and _is_one_column(lines):
        return ";"  # so that any commas are read as decimal marks
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv  # slow to load, so only when there is a choice

    sample = "".join(lines[: max(5, _SNIFFED_CHARACTERS // max(map(len, lines)))])
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=present)
    return str((dialect and dialect.delimiter) or max(present, key=sample.count))


def _is_one_column(lines: list[str]) -> bool:
    """Whether a line without a comma is followed by lines that are each one number."""
    numeric = [row for row, line in enumerate(lines) if re.match(r"\s*[-+]?\d", line)]
    return (
        bool(numeric)
        and "," not in lines[max(numeric[0] - 1, 0)]
        and all(is_number(lines[row].strip()) for row in numeric)
    )


def _add_corner(codes: Codes, lengths: list[int]) -> None:
    """Shift a header that lacks the cell over the row names, as R's write.table leaves it."""
    header, *body = [row for row, length in enumerate(lengths) if length] or [0]
    if body and lengths[header] > 1 and len(np.unique(codes[body, 0])) == len(body):
        length = lengths[header]
        if all(lengths[row] == length + 1 and codes[row, length] for row in body):
            codes[header] = np.roll(codes[header], 1)


def _check_lengths(sheet: Sheet, lengths: list[int]) -> None:
    """Refuse a row of data that has a separator inside a value, such as 1,200."""
    stated = [lengths[row - 1] for row in sheet.row_numbers[: len(lengths)] if row <= len(lengths)]
    usual = sorted(stated)[len(stated) // 2] if stated else 0
    header = next((length for length in stated if length >= usual), 0)
    beyond = sheet.codes[:, sheet.column_numbers > header]
    for row in np.flatnonzero((beyond != BLANK).any(axis=1)).tolist():
        if any(map(is_number, sheet.row(row))):
            raise _too_long(sheet.name, int(sheet.row_numbers[row]), sheet.separator)


def _explained(name: str, error: Exception, separator: str) -> InputError:
    if line := re.search(r"fields in line (\d+)", str(error)):
        return _too_long(name, int(line[1]) - 1, separator)
    opened = re.search(r"string starting at row (\d+)", str(error))
    problem = f"a quote opens in row {opened[1]} and never closes" if opened else error
    return InputError(f"{name} cannot be read: {problem}. Correct the file.")


def _too_long(name: str, row: int, separator: str) -> InputError:
    return InputError(
        f"{name}, row {row} has more cells than the header. If a value there contains "
        f"{separator!r}, put it in double quotes; otherwise give the extra column a name."
    )
