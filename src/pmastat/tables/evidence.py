"""What a table's headings and first rows say about its columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.contents import holds_text, is_sum, numbers_the_rows, rough_values
from pmastat.tables.headings import KEY_ROLES, VALUE_ROLES, Role, role, with_role
from pmastat.tables.records import combine, size
from pmastat.tables.request import Request, columns_found
from pmastat.tables.sheet import Sheet
from pmastat.text import fold

TELLING_SHARE = 0.2
"""The share of recognised names from which labels are taken for taxa."""

_ROWS_EXAMINED = 20_000
_MOST_METADATA_ROWS = 30
_ONE_INDIVIDUAL = ("individual", "ind", "indiv")


@dataclass(frozen=True)
class Evidence:
    """Facts about the columns, each worked out when a decision first needs it."""

    table: Table
    request: Request

    @cached_property
    def head(self) -> Sheet:
        return self.table.body.take_rows(slice(_ROWS_EXAMINED))

    @cached_property
    def free(self) -> list[str]:
        """The headings, with a blank for each column that is empty or that an option claims."""
        claimed = columns_found(self.table, self.request.describing)
        if not self.head.filled_columns().all():
            claimed |= set(np.flatnonzero(~self.table.body.filled_columns()).tolist())
        return ["" if column in claimed else name for column, name in enumerate(self.table.names)]

    def with_role(self, *roles: Role) -> list[int]:
        return with_role(self.free, *roles)

    def role(self, column: int) -> Role | None:
        return role(self.table.names[column])

    @cached_property
    def texts(self) -> list[int]:
        """The columns of words."""
        return np.flatnonzero(holds_text(self.head)).tolist()

    @cached_property
    def amounts(self) -> list[int]:
        """The columns of numbers whose headings have no conventional meaning."""
        others = {*self.texts, *columns_found(self.table, list(self.request.where))}
        return [
            c for c, name in enumerate(self.free) if name and c not in others and not role(name)
        ]

    def unexplained(self, taxon: int | None = None) -> list[int]:
        """The columns of words whose headings have no conventional meaning."""
        return [c for c in self.texts if c != taxon and self.free[c] and not self.role(c)]

    @cached_property
    def keys(self) -> list[int]:
        """The columns that seem to name samples."""
        named = columns_found(self.table, [*self.request.sample, *self.request.site])
        found = named.union(self.with_role(*KEY_ROLES))
        return [column for column in sorted(found) if not self.labels_metadata(column)]

    def labels_metadata(self, column: int) -> bool:
        """Whether a column's first cells are words such as Site and Date, which head rows."""
        top = set(self.head.take_rows(slice(8)).distinct(column)[1]) - {self.table.names[column]}
        return any(role(text) in (Role.SITE, Role.DATE, Role.REPLICATE) for text in top)

    def share(self, column: int) -> float:
        """The share of a column's texts that are recognised as taxa."""
        return self.request.names.share(self.head.distinct(column)[1])

    def taxon_column(self) -> int | None:
        """The column with the plainest heading, else the most detailed one with known names."""
        if self.request.taxon:
            return self._named_taxon_column(self.request.taxon)
        if headed := self.with_role(Role.TAXON):
            if len(headed) == 1:
                return headed[0]
            return max(headed, key=lambda c: (self.share(c) > 0.5, c in self.texts))
        ranks = [column for column in self.with_role(Role.RANK) if column in self.texts]
        others = [c for c in self.texts if self.role(c) not in (Role.RANK, Role.COMMENT)]
        if known := [column for column in others if self.share(column) >= TELLING_SHARE]:
            return max([*known, *ranks], key=self.combinations)
        if ranks:
            return max(ranks, key=lambda column: headings.fineness(self.table.names[column]))
        return next((column for column in self.with_role(Role.LABEL) if column in self.texts), None)

    def _named_taxon_column(self, name: str) -> int:
        """The heading may stand under rows that describe the samples."""
        if self.table.find(name) is None:
            for row in range(min(len(self.head), _MOST_METADATA_ROWS)):
                if fold(name) in (texts := [fold(text) for text in self.head.row(row)]):
                    return texts.index(fold(name))
        return self.table.column(name, "--taxon")

    def count_columns(self) -> list[int]:
        """The columns with the plainest kind of heading for a count."""
        count, amount, *derived = (self.with_role(kind) for kind in VALUE_ROLES)
        # Individual may head a specimen's number, as may No.
        singular = [c for c in count if headings.words(self.free[c]) in _ONE_INDIVIDUAL]
        count = [c for c in count if c not in singular or not self._counts_up(c)]
        count = [c for c in count if not headings.stated_values(self.free[c])] or count
        if count:
            return [column for column in count if column not in self.texts] or count
        amount = [column for column in amount if not self._counts_up(column)]
        totals = [c for c, name in enumerate(self.free) if headings.words(name) == "total"]
        counted = self.with_role(Role.COUNTED)
        for columns in (amount, totals, counted):
            if any(derived) or (columns is counted and self.keys and self.repeats(*self.keys)):
                # N or Total may be the number counted in the whole sample.
                columns = [column for column in columns if self._varies_in_samples(column)]
            if numeric := [column for column in columns if column not in self.texts]:
                return numeric
        return next(filter(None, derived), amount)

    def _counts_up(self, column: int) -> bool:
        """Whether a column runs 1, 2, 3, ..., throughout or afresh in each sample."""
        numbers = rough_values(self.head.take_columns([column]))[:, 0]
        goes_on = np.diff(numbers, prepend=0) == 1
        return bool(
            numbers.max() >= 3 and goes_on.mean() > 0.7 and (goes_on | (numbers <= 1)).all()
        )

    def parts_of_the_count(self) -> list[int]:
        """Columns that split the count by life stage or by replicate."""
        if len(self.amounts) > 1 and headings.are_stage_labels(self.free[c] for c in self.amounts):
            return self.amounts
        for is_part in (headings.is_stage_label, headings.is_replicate_label):
            parts = [column for column, name in enumerate(self.table.names) if is_part(name)]
            if len(parts) > 1 and set(parts) & set(self.amounts):
                return parts
        return []

    def adds_up(self, total: int, parts: list[int]) -> bool:
        values = rough_values(self.head.take_columns([total, *parts]))
        return is_sum(values[:, 0], values[:, 1:])

    def combinations(self, *columns: int) -> int:
        """How many distinct rows the columns have."""
        group = np.zeros(len(self.head), dtype=np.int64)
        for column in columns:
            group = combine(group, self.head.distinct(column)[0])
        return size(group)

    def repeats(self, *columns: int) -> bool:
        """Whether a quarter or more of the filled rows repeat an earlier one in these columns."""
        filled = int(np.count_nonzero(self.head.codes[:, columns[0]]))
        return self.combinations(*columns) <= 0.75 * filled

    def _varies_in_samples(self, column: int) -> bool:
        return self.combinations(column, *self.keys) > self.combinations(*self.keys)

    def could_be_counts(self, column: int, taxon: int) -> bool:
        """Whether a column's numbers belong neither to the taxon, the sample nor the row."""
        if headings.describes_samples(self.free[column]) or numbers_the_rows(self.head, column):
            return False
        if self.repeats(taxon) and self.combinations(column, taxon) == self.combinations(taxon):
            return False
        return not self.keys or self._varies_in_samples(column) or not self.repeats(*self.keys)
