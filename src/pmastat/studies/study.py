"""The result of a study."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pmastat.results import Result
from pmastat.text import counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """The tables that a study produced.

    Attributes:
        title: What was studied.
        tables: The results by name, the summary first. The names are also those of the CSV files.
        notes: The design, in plain words.
    """

    title: str
    tables: Mapping[str, pd.DataFrame]
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
        """The summary table."""
        return next(iter(self.tables.values()))

    def __repr__(self) -> str:
        sizes = (f"{name} ({counted(len(table), 'row')})" for name, table in self.tables.items())
        return f"Study({self.title!r}, tables: {', '.join(sizes)})"
