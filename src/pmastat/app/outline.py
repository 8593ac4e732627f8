"""The sheets, columns and values to choose from, known even if the file cannot be used yet."""

import io
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import pandas as pd

from pmastat.app.uploads import Upload
from pmastat.errors import InputError
from pmastat.tables.cells import Table, read_tables
from pmastat.tables.headings import role

MAX_CHOICES = 2000


@dataclass(frozen=True, eq=False)
class Outline:
    """A first look at a file.

    Attributes:
        sheets: The sheets' titles; none for a text file.
        table: The cells of the sheet in use, if the file could be opened.
        described: What the reader found out about each sample. With taxa in rows, this stands in
            rows above the counts rather than in the table's columns.
    """

    sheets: tuple[str, ...] = ()
    table: Table | None = None
    described: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(cls, upload: Upload | None, sheet: str | None) -> "Outline":
        """The outline of the sheet with that title, or else of the longest."""
        tables = _tables(upload) if upload else {}
        longest = max(tables.values(), key=len, default=None)
        return cls(tuple(filter(None, tables)), tables.get(sheet or "", longest))

    @cached_property
    def columns(self) -> list[str]:
        table = self.table
        own = [] if table is None else map(table.label, range(len(table.names)))
        return list(dict.fromkeys([*self.described.columns, *own]))[:MAX_CHOICES]

    def values(self, column: str) -> list[str]:
        """A column's different values, in alphabetical order."""
        texts: set[str] = set()
        if column in self.described:
            texts.update(self.described[column])
        elif self.table is not None and (position := self.table.find(column)) is not None:
            texts.update(self.table.body.distinct(position)[1])
        return sorted(texts, key=lambda text: (text.casefold(), text))[:MAX_CHOICES]


@lru_cache(maxsize=2)
def _tables(upload: Upload) -> dict[str, Table]:
    try:
        return read_tables(io.BytesIO(upload.data), headings=role, headerless=True)
    except InputError:
        return {}  # the command itself says what is wrong
