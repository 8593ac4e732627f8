"""Any source of a table to its sheets of text cells."""

import hashlib
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias, runtime_checkable

import pandas as pd

from pmastat.errors import InputError
from pmastat.tables.delimited import read_delimited
from pmastat.tables.sheet import Sheet
from pmastat.tables.workbook import Workbook, frame_sheet, is_workbook
from pmastat.text import fold, listing

MAX_FILE_BYTES = 2_000_000_000
_BLOCK_BYTES = 2**24


@runtime_checkable
class PolarsFrame(Protocol):
    """The part of a polars data frame that is used, so that polars need not be installed."""

    def get_columns(self) -> list[Any]: ...


Source: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | pd.DataFrame | PolarsFrame
"""A path, `-` for standard input, an open file, or a pandas or polars data frame."""


@dataclass(frozen=True)
class Document:
    """The sheets of a source that are not empty, by title, and its SHA-256 if it is a file."""

    name: str
    sheets: dict[str, Sheet]
    checksum: str = ""


def open_document(source: Source, sheet: str | None = None) -> Document:
    """Read the sheet of that title, or else every visible one. A text file has one, untitled."""
    if not isinstance(source, pd.DataFrame) and isinstance(source, PolarsFrame):
        columns = source.get_columns()
        source = pd.DataFrame({column.name: column.to_numpy() for column in columns})
    if isinstance(source, pd.DataFrame):
        name, checksum = "the data frame", ""
        sheets = {"": frame_sheet(name, source)}
    else:
        name, data = _read_bytes(source)
        checksum = hashlib.sha256(data).hexdigest()
        if is_workbook(data):
            book = Workbook(name, data)
            titles = book.visible if sheet is None else [_find_title(name, book.titles, sheet)]
            sheets = {title: book.sheet(title) for title in titles}
        else:
            sheets = {"": read_delimited(name, data)}
    if sheet is not None and "" in sheets:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out --sheet.")
    filled = {title: cells for title, cells in sheets.items() if len(cells)}
    if not filled:
        raise InputError(f"{name if sheet is None else f'{name}, sheet {sheet}'} is empty.")
    return Document(name, filled, checksum)


def _find_title(name: str, titles: list[str], wanted: str) -> str:
    for title in titles:
        if fold(title) == fold(str(wanted)):
            return wanted if wanted in titles else title
    raise InputError(f"{name} has no sheet {wanted!r}. Give --sheet one of: {listing(titles, 30)}.")


def _read_bytes(source: str | os.PathLike[str] | IO[bytes] | IO[str]) -> tuple[str, bytes]:
    if isinstance(source, str) and source == "-":
        return "standard input", _read_stream("standard input", sys.stdin.buffer)
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            length = path.stat().st_size
            _check_length(path.name, length)
            with path.open("rb") as file:
                return path.name, _read_stream(path.name, file, max(length, _BLOCK_BYTES))
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}. Check the path.") from error
    if not hasattr(source, "read"):
        raise InputError(
            f"Cannot read a table from a {type(source).__name__}. "
            "Give a path, an open file, or a pandas or polars data frame."
        )
    name = Path(str(getattr(source, "name", "the file"))).name
    return name, _read_stream(name, source)


def _read_stream(name: str, stream: IO[bytes] | IO[str], block_bytes: int = _BLOCK_BYTES) -> bytes:
    blocks: list[bytes] = []
    length = 0
    while block := stream.read(block_bytes):
        blocks.append(block.encode() if isinstance(block, str) else block)
        length += len(blocks[-1])
        _check_length(name, length)
    return b"".join(blocks)


def _check_length(name: str, length: int) -> None:
    if length > MAX_FILE_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MAX_FILE_BYTES / 1e9:g} GB. "
            "Delete the columns that are not needed, or split the file."
        )
