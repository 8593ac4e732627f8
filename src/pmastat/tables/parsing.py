"""Delimited text to cell codes, by pandas' parser on pieces of the text in parallel."""

import io
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pmastat.tables.sheet import Codes, TextPool, Texts

_PIECE_BYTES = 2**22
_BYTES_PER_COLUMN = 500  # in a piece, so that the cost of each column is spread over many rows
_MOST_THREADS = 8
_MOST_CATEGORICAL_COLUMNS = 100  # beyond this, the cost of each categorical outweighs its speed
_MANY_IDENTIFIERS = 20_000


class _Block(NamedTuple):
    """Columns by rows of indexes into distinct texts."""

    cells: NDArray[np.integer]
    texts: Texts


def parse(data: bytes, separator: str, head: list[list[str]], pool: TextPool) -> Codes:
    """The codes of UTF-8 text whose first rows are `head`. A spare column catches longer rows."""
    parser = _Parser(separator, _column_types(head))
    pieces = list(_pieces(data, max(_PIECE_BYTES, _BYTES_PER_COLUMN * len(parser.types))))
    try:
        with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as threads:
            return np.hstack([_encode(part, pool) for part in threads.map(parser.read, pieces)]).T
    except pd.errors.ParserError:
        # A cut may have fallen inside quotes. If not, this gives the error its true line number.
        return _encode(parser.read(memoryview(data)), pool).T


def _column_types(head: list[list[str]]) -> list[str]:
    """Categories parse fastest, unless the columns are very many or their texts hardly repeat."""
    width = max(map(len, head), default=1) + 1
    if width > _MOST_CATEGORICAL_COLUMNS:
        return ["object"] * width
    columns = zip_longest(*head, [""] * max(width, 2), fillvalue="")
    return ["object" if len(set(cells)) > 0.9 * len(cells) else "category" for cells in columns]


def _pieces(data: bytes, length: int) -> Iterator[memoryview]:
    start = 0
    while (end := data.find(b"\n", start + length) + 1) > 0:
        yield memoryview(data)[start:end]
        start = end
    yield memoryview(data)[start:]


@dataclass(frozen=True)
class _Parser:
    separator: str
    types: list[str]

    def read(self, piece: memoryview) -> list[_Block]:
        # The added first line fixes the parser's width, which title rows would set too low. Its
        # words also stop pandas from turning categories such as 007 into numbers.
        first_line = self.separator.join(["text"] * len(self.types)).encode() + b"\r\n"
        is_wide = len(self.types) > _MOST_CATEGORICAL_COLUMNS
        frame = pd.read_csv(
            io.BytesIO(first_line + piece),
            sep=self.separator,
            header=None,
            dtype=object if is_wide else dict(enumerate(self.types)),
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
        if is_wide:
            return [_factorized(frame.to_numpy().T)]
        return [_block(column) for _, column in frame.items()]


def _block(column: pd.Series) -> _Block:
    if column.dtype == object:
        return _factorized(column.to_numpy()[None])
    return _Block(column.cat.codes.to_numpy()[None], column.cat.categories.to_numpy())


def _factorized(cells: Texts) -> _Block:
    index, texts = pd.factorize(cells.ravel())
    return _Block(index.astype(np.int32).reshape(cells.shape), texts)


def _encode(blocks: list[_Block], pool: TextPool) -> Codes:
    """A piece's codes, columns by rows, without the added first line."""
    encoded = []
    for index, texts in blocks:
        are_identifiers = len(texts) == index.size > _MANY_IDENTIFIERS
        codes = pool.add(texts) if are_identifiers else pool.encode(texts)
        encoded.append(codes[index[:, 1:]])
    return np.vstack(encoded)
