"""The columns that describe samples without naming them, and those that replicates share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pmastat.arrays import FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.headings import ROW_ROLES, TAXON_ROLES, Role, role
from pmastat.tables.records import Records
from pmastat.tables.request import columns_named
from pmastat.tables.samples import Key, Samples, distinct_labels
from pmastat.text import listing

_MOST_SPELLINGS = 4  # of one value; a column with more texts for each sample cannot describe it


@dataclass(frozen=True)
class Descriptions:
    """The columns other than keys.

    Attributes:
        table: The rows.
        samples: Their samples.
        constant: For each column with one value in each sample, a row of each that has it.
        varying: The other columns.
    """

    table: Table
    samples: Samples
    constant: dict[int, IntArray]
    varying: list[int]

    @classmethod
    def of(cls, records: Records, samples: Samples) -> "Descriptions":
        keys = {key.column for key in samples.keys}
        others = [column for column in records.described if column not in keys]
        found = {column: _rows_with_value(records.table, samples, column) for column in others}
        constant = {column: rows for column, rows in found.items() if rows is not None}
        return cls(records.table, samples, constant, [c for c in others if c not in constant])

    def numbers(self, column: int) -> FloatArray:
        """A constant column's number for each sample, or NaN."""
        return self.table.take(self.constant[column]).numbers(column, missing=True)

    def sites(self, site: tuple[str, ...]) -> tuple[list[int], tuple[str, ...]]:
        """The columns that replicates share, and a note if the user did not name them."""
        keys = self.samples.keys
        if site:
            columns = columns_named(self.table, site, "--site")
            if varying := set(columns) - {*self.constant, *(key.column for key in keys)}:
                raise InputError(
                    f"{self.table.source}: {self.table.label(min(varying))} does not have one "
                    "value for each sample, so it cannot name sites. Add it to --sample, or "
                    "correct --site."
                )
            return columns, ()
        shared = [key.column for key in keys if role(key.label) is not Role.REPLICATE]
        if not 0 < len(shared) < len(keys):
            return [], ()
        names = listing([self.samples.labels[column] for column in shared])
        return shared, (f"Samples with the same {names} are replicates; --site changes that.",)

    def metadata(self, sites: list[int]) -> tuple[pd.DataFrame, dict[int, str]]:
        """The constant columns as text, and each one's label. A site gets one spelling."""
        table, taken = self.table, list(self.samples.labels.values())
        columns = [c for c in self.constant if c in sites or self._is_worth_keeping(c)]
        labels = distinct_labels([*taken, *map(table.label, columns)])[len(taken) :]
        cells = {}
        for label, column in zip(labels, columns, strict=True):
            rows = self.constant[column]
            if column in sites:
                cells[label] = Key.of(table, column).texts(rows)
            else:
                cells[label] = table.body.texts[table.body.codes[rows, column]]
        frame = pd.DataFrame(cells, index=range(len(self.samples)), dtype=str)
        return frame, dict(zip(columns, labels, strict=True))

    def _is_worth_keeping(self, column: int) -> bool:
        name = self.table.names[column]
        is_about_taxa = role(name) in TAXON_ROLES and role(name) is not Role.LABEL
        is_filled = self.table.body.codes[self.constant[column], column].any()
        return bool(name and is_filled and not is_about_taxa)


def _rows_with_value(table: Table, samples: Samples, column: int) -> IntArray | None:
    """For each sample a row with the column's value, if no sample has two."""
    codes = table.body.codes[:, column]
    rows = samples.first_rows
    if (codes[rows][samples.of_row] == codes).all():
        return rows
    if role(table.names[column]) in ROW_ROLES:
        return None
    if len(pd.unique(codes)) > _MOST_SPELLINGS * len(samples):
        return None
    key = Key.of(table, column)
    filled = np.flatnonzero(~key.is_blank)
    rows = rows.copy()
    described, first = np.unique(samples.of_row[filled], return_index=True)
    rows[described] = filled[first]
    agrees = key.index[rows][samples.of_row] == key.index
    # A value may be written once. On several rows but not all, it may mark a second sample.
    is_once = len(described) == len(filled)
    return rows if (agrees | (key.is_blank & is_once)).all() else None
