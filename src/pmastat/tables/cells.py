"""A table of text cells under a header, from any source.

    table = read_table("fish.xlsx", headings=["length"], where=["lake=Trout"])
    lengths = table.numbers(table.column("Length", "--column"), missing=True)

Columns are addressed by position, because headers may repeat or be blank.
"""

import difflib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd

from pmastat.arrays import BoolArray, FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.margins import count_footnotes, find_header
from pmastat.tables.numbers import MISSING, decimal_mark, is_missing, is_number, parse_numbers
from pmastat.tables.sheet import Sheet, column_letters
from pmastat.tables.sources import Source, open_document
from pmastat.tables.spellings import comparable
from pmastat.text import counted, fold, listing

__all__ = ["Source", "Table", "Where", "parse_where", "read_table", "read_tables"]

Where: TypeAlias = Mapping[str, object] | str | Iterable[str] | None
"""Conditions on rows: `COL=VALUE` texts, or a mapping from a column to a value or several."""


@dataclass(frozen=True, eq=False)
class Table:
    """Rows of text cells under a header.

    Attributes:
        names: The header as written; blank where a column has none.
        body: The cells under it, without empty rows and footnotes.
        decimal: The decimal mark, if the user stated it.
        checksum: SHA-256 of the file; empty for a data frame.
        notes: What was left out, in plain words.
        units: The row of units under the header, once it has been set apart.
    """

    names: tuple[str, ...]
    body: Sheet
    decimal: str | None = None
    checksum: str = ""
    notes: tuple[str, ...] = ()
    units: tuple[str, ...] = ()

    @classmethod
    def under(cls, sheet: Sheet, header: int | None, decimal: str | None = None) -> Self:
        """The table under a row of the sheet, or all of it if there is no header."""
        names = [""] * sheet.width if header is None else sheet.row(header)
        body = sheet.take_rows(slice(0 if header is None else header + 1, None))
        if footnotes := count_footnotes(body):
            body = body.take_rows(slice(-footnotes))
        notes = (f"{counted(footnotes, 'row')} of footnotes left out",) if footnotes else ()
        return cls(tuple(names), body, decimal, notes=notes)

    def __len__(self) -> int:
        return len(self.body)

    @property
    def source(self) -> str:
        """The file's name, with the sheet's if it has several."""
        return self.body.name

    def label(self, column: int) -> str:
        """A column's header, or its place in the file if it has none."""
        number = int(self.body.column_numbers[column])
        unnamed = f"row {number}" if self.body.transposed else f"column {column_letters(number)}"
        return self.names[column] or unnamed

    def unit(self, column: int) -> str:
        return self.units[column] if column < len(self.units) else ""

    def place(self, row: int, column: int) -> str:
        """A cell's place, for a message: 'lab.csv, row 12, column E (count)'."""
        name = self.names[column]
        return self.body.place(row, column) + (f" ({name})" if name else "")

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for column in range(len(self.names)):
            positions.setdefault(_squeezed(self.label(column)), []).append(column)
        return positions

    def find(self, *names: str) -> int | None:
        """The column of the first of these names that the table has, in any case or spacing."""
        found = (self._positions.get(_squeezed(name)) for name in names)
        return next((columns[0] for columns in found if columns), None)

    def column(self, name: str, option: str) -> int:
        """The one column that the user named with an option."""
        found = self._positions.get(_squeezed(name), [])
        found = [column for column in found if self.names[column] == name] or found
        if not found:
            labels = [self.label(column) for column in range(len(self.names))]
            near = difflib.get_close_matches(_squeezed(name), self._positions, n=1)
            hint = f" Did you mean {labels[self._positions[near[0]][0]]}?" if near else ""
            raise InputError(
                f"{self.source} has no column {name!r} for {option}.{hint} "
                f"Its columns are: {listing(labels, 30)}."
            )
        if any(
            (self.body.codes[:, other] != self.body.codes[:, found[0]]).any() for other in found
        ):
            raise InputError(
                f"{self.source} has {len(found)} columns named {name!r}, so {option} is "
                "ambiguous. Rename all but one."
            )
        return found[0]

    def text(self, column: int) -> list[str]:
        """A column's cells; an empty one is ''."""
        return list(self.body.texts[self.body.codes[:, column]])

    def is_numeric(self, column: int) -> bool:
        """Whether most of a column's cells that hold anything are numbers."""
        index, texts = self.body.take_rows(slice(None, None, len(self) // 2000 + 1)).distinct(
            column
        )
        votes = [0 if is_missing(text) else 1 if is_number(text) else -1 for text in texts]
        return 1 in votes and int(np.array(votes)[index].sum()) >= 0

    def numbers(self, column: int, *, missing: bool = False) -> FloatArray:
        """A column as finite numbers, or an error that names the first cell that is none.

        With `missing`, an empty cell, a dash or NA is NaN.
        """
        empty = MISSING if missing else ()
        values = parse_numbers(self.body, [column], self.place, decimal=self.decimal, empty=empty)
        return values[:, 0]

    def take(self, rows: slice | BoolArray | IntArray) -> Self:
        """The table of these rows."""
        return replace(self, body=self.body.take_rows(rows))

    def with_column(self, name: str, texts: Sequence[str], index: IntArray) -> Self:
        """The table with a last column that holds `texts[index]`."""
        body = self.body
        added = (index + len(body.texts)).astype(np.int32)
        wider = replace(
            body,
            codes=np.column_stack([body.codes, added]),
            texts=np.append(body.texts, np.array(texts, dtype=object)),
            column_numbers=np.append(body.column_numbers, body.column_numbers[-1] + 1),
        )
        return replace(self, names=(*self.names, name), body=wider)

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def where(self, where: Where) -> Self:
        """The rows that meet the conditions. A column named twice may have either value."""
        table = self
        wanted: dict[int, list[str]] = {}
        for name, values in parse_where(where).items():
            wanted.setdefault(self.column(name, "--where"), []).extend(values)
        for column, values in wanted.items():
            table = table.take(table._having(column, values, narrowed=table is not self))
        if len(table) == len(self):
            return self
        unit = "column" if self.body.transposed else "row"
        return table.noting(f"{counted(len(self) - len(table), unit)} left out by --where")

    def _having(self, column: int, values: list[str], *, narrowed: bool) -> BoolArray:
        index, texts = self.body.distinct(column)
        keys = comparable([*texts, *values], self.names[column])
        present, wanted = keys[: len(texts)], keys[len(texts) :]
        for value, key in zip(values, wanted, strict=True):
            if key not in present:
                raise InputError(
                    f"{self.source}: no row has {self.label(column)}={value}"
                    f"{' and meets the other conditions' if narrowed else ''}. Give --where one of "
                    f"the values present: {listing([text or '(blank)' for text in texts], 30)}."
                )
        return np.array([key in wanted for key in present], dtype=bool)[index]

    def to_frame(self, columns: Sequence[int] | None = None) -> pd.DataFrame:
        """The cells as text, indexed by their row numbers in the file."""
        chosen = list(range(len(self.names)) if columns is None else columns)
        cells = self.body.texts[self.body.take_columns(chosen).codes]
        labels = [self.label(column) for column in chosen]
        return pd.DataFrame(cells, index=self.body.row_numbers, columns=labels, dtype=str)


def read_tables(
    source: Source,
    *,
    sheet: str | None = None,
    headings: Collection[str] | Callable[[str], object] = (),
    headerless: bool = False,
    decimal: str | None = None,
) -> dict[str, Table]:
    """The table on each visible sheet that is not empty, by the sheet's title.

    Args:
        source: A path, `-` for standard input, an open file, or a pandas or polars data frame.
        sheet: The only sheet to read.
        headings: Names, or a test for names, that tell the header from the titles above it.
        headerless: Whether a file's first row is data if it holds only numbers.
        decimal: `point` or `comma`; by default the numbers show which.
    """
    document = open_document(source, sheet)
    expected = set() if callable(headings) else set(map(_squeezed, headings))
    is_heading = headings if callable(headings) else lambda text: _squeezed(text) in expected
    tables = {}
    for title, cells in document.sheets.items():
        header = find_header(cells, is_heading) if not cells.from_frame else 0
        is_data = all(is_number(text) or is_missing(text) for text in cells.row(header))
        if headerless and is_data and not cells.from_frame:
            table = Table.under(cells.take_rows(slice(header, None)), None, decimal_mark(decimal))
        else:
            table = Table.under(cells, header, decimal_mark(decimal))
        tables[title] = replace(table, checksum=document.checksum)
    return tables


def read_table(
    source: Source,
    *,
    sheet: str | None = None,
    where: Where = None,
    headings: Collection[str] = (),
    headerless: bool = False,
    decimal: str | None = None,
) -> Table:
    """The rows that meet `where`, of the only sheet or the only one with any of the `headings`.

    The other arguments are those of `read_tables`.
    """
    tables = read_tables(
        source, sheet=sheet, headings=headings, headerless=headerless, decimal=decimal
    )
    expected = {
        title: table for title, table in tables.items() if table.find(*headings) is not None
    }
    table, *others = (expected or tables).values()
    if others:
        raise InputError(
            f"The workbook has several sheets. Choose one with --sheet: {listing(tables, 30)}."
        )
    if not len(table):
        raise InputError(f"{table.source} has a header but no rows of data.")
    return table.where(where)


def parse_where(where: Where) -> dict[str, list[str]]:
    """The values that each named column may have."""
    if isinstance(where, Mapping):
        return {str(name): _as_texts(values) for name, values in where.items()}
    conditions: dict[str, list[str]] = {}
    for condition in _as_texts(where or []):
        name, equals, value = condition.partition("=")
        if not equals or not name.strip():
            raise InputError(f"--where takes COL=VALUE, such as method=Kick, not {condition!r}.")
        conditions.setdefault(name.strip(), []).append(value.strip())
    return conditions


def _as_texts(values: object) -> list[str]:
    if isinstance(values, Iterable) and not isinstance(values, str):
        return [str(value) for value in values]
    return [str(values)]


def _squeezed(name: str) -> str:
    return fold(name).replace(" ", "")
