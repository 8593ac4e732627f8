"""CSV and TSV files to a sheet."""

import csv
import io
import re
from itertools import dropwhile, islice

import numpy as np
import pandas as pd
from charset_normalizer import from_bytes

from pmastat.errors import InputError
from pmastat.tables.sheet import BLANK, MAX_CELLS, Codes, Sheet, TextPool, check_size

_SEPARATORS = ",;\t|"
_HEAD_LINES = 200
_SNIFFED_CHARACTERS = 20_000
_CHUNK_CELLS = 2_000_000
_MOST_CATEGORICAL_COLUMNS = 150  # beyond this, the cost of each categorical outweighs its speed
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"\s*([-+]?\d+(,\d+)?|NA)?\s*")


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
        lengths = [len(row) for row in csv.reader(head, delimiter=separator, skipinitialspace=True)]
    except csv.Error as error:
        raise InputError(f"{name} is not a table: {error}. Save it as CSV or xlsx.") from error
    width = max(lengths, default=0)
    check_size(name, data.count(b"\n") or data.count(b"\r"), width)

    pool = TextPool()
    codes = _parse(name, data, separator, width, pool)
    _align_short_header(name, codes, lengths, separator)
    return pool.sheet(name, codes[first_row - 1 :, :width], separator, first_row)


def _as_utf8(name: str, data: bytes) -> bytes:
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise InputError(
            f"{name} is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "Save it as xlsx or as 'CSV UTF-8'."
        )
    return str(match).encode()


def _separator(head: list[str]) -> str:
    lines = [line for line in head if line.strip()]
    present = [mark for mark in _SEPARATORS if any(mark in line for line in lines)]
    under_titles = list(dropwhile(lambda line: "," not in line, lines))
    if (
        present == [","]
        and "," not in lines[0]
        and all(map(_DECIMAL_COMMA.fullmatch, under_titles))
    ):
        return ";"  # one column of numbers with decimal commas
    if len(present) < 2:
        return present[0] if present else ","
    import clevercsv  # slow to load, so only when there is a choice

    sample = "".join(lines[: max(5, _SNIFFED_CHARACTERS // max(map(len, lines)))])
    dialect = clevercsv.Detector().detect(sample, delimiters=present)
    return str((dialect and dialect.delimiter) or max(present, key=sample.count))


def _parse(name: str, data: bytes, separator: str, width: int, pool: TextPool) -> Codes:
    """The cells' codes, with a spare column that catches rows longer than `width`."""
    # The added first line fixes the parser's width, which title rows would set too low. Its words
    # also stop pandas from turning categories such as 007 into numbers, if read in one chunk.
    is_narrow = width <= _MOST_CATEGORICAL_COLUMNS
    chunks = pd.read_csv(
        io.BytesIO(separator.join(["text"] * (width + 1)).encode() + b"\r\n" + data),
        sep=separator,
        header=None,
        dtype="category" if is_narrow else object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=is_narrow,
        chunksize=MAX_CELLS if is_narrow else _CHUNK_CELLS // (width + 1),
    )
    try:
        return np.concatenate([_encode(chunk, pool) for chunk in chunks], axis=1).T[1:]
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_long(name, int(line[1]) - 1, separator) from error
        opened = re.search(r"string starting at row (\d+)", str(error))
        problem = f"a quote opens in row {opened[1]} and never closes" if opened else error
        raise InputError(f"{name} cannot be read: {problem}. Correct the file.") from error


def _encode(chunk: pd.DataFrame, pool: TextPool) -> Codes:
    """A chunk's codes, columns by rows."""
    if isinstance(chunk.dtypes.iloc[0], pd.CategoricalDtype):
        columns = [column.cat for _, column in chunk.items()]
        return np.stack([pool.encode(cat.categories.tolist()).take(cat.codes) for cat in columns])
    index, texts = pd.factorize(chunk.to_numpy().T.ravel())
    return pool.encode(texts)[index].reshape(chunk.shape[::-1])


def _align_short_header(name: str, codes: Codes, lengths: list[int], separator: str) -> None:
    """Refuse rows that overflow the table, and add the corner cell that R's write.table omits."""
    used = [row for row, length in enumerate(lengths) if length > 1 and codes[row].any()]
    if len(used) > 1:
        header, *body = used
        length = lengths[header]
        if all(lengths[row] == length + 1 and codes[row, length] for row in body):
            codes[header] = np.roll(codes[header], 1)
    # Most rows agree on a length. A longer one has a separator inside a value, such as 1,200.
    usual = int(np.median([length for length in lengths if length] or [1]) + 0.5)
    counted = [row for row in used if lengths[row] >= usual]
    limit = max(usual, lengths[counted[0]]) if counted else usual
    for row in np.flatnonzero((codes[:, limit:] != BLANK).any(axis=1)):
        raise _too_long(name, int(row) + 1, separator)


def _too_long(name: str, row: int, separator: str) -> InputError:
    return InputError(
        f"{name}, row {row} has more cells than the header. If a value there contains "
        f"{separator!r}, put it in double quotes; otherwise give the extra column a name."
    )
