"""Recognising a sheet's layout, and its taxon and count columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pmastat.arrays import BoolArray
from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.contents import holds_text, is_sum, numbers_the_rows, rough_values
from pmastat.tables.headings import KEY_ROLES, VALUE_ROLES, Role, role, with_role
from pmastat.tables.margins import find_header
from pmastat.tables.request import Layout, Request, columns_found
from pmastat.tables.sheet import Sheet
from pmastat.text import fold, listing

_TELLING_SHARE = 0.2  # of recognised names, above which labels are taken for taxa
_ROWS_EXAMINED = 20_000


class NoCountsError(InputError):
    """Nothing suggests that the sheet holds abundances of taxa."""


@dataclass(frozen=True)
class Plan:
    """How to read a sheet.

    Attributes:
        sheet: All its cells.
        header: The header's row.
        table: The rows under the header.
        layout: Its layout.
        taxon: The column of taxon names, unless samples are in rows.
        counts: In a long table, the column of counts, or one for each life stage or replicate.
        has_taxa: Whether any heading or name showed that it is about taxa.
    """

    sheet: Sheet
    header: int
    table: Table
    layout: Layout
    taxon: int = 0
    counts: tuple[int, ...] = ()
    has_taxa: bool = True


def recognise(sheet: Sheet, request: Request) -> Plan:
    """The one plausible way to read the sheet, or an error with the option that settles it."""
    named = {fold(name) for name in (*request.describing, request.taxon, request.count) if name}
    header = find_header(sheet, lambda text: role(text) or fold(text) in named)
    table = Table.under(sheet, header, request.decimal)
    if not len(table):
        raise NoCountsError(f"{table.source} has a header but no rows of data.")
    return _Evidence(sheet, header, table, request).plan()


@dataclass(frozen=True)
class _Evidence:
    sheet: Sheet
    header: int
    table: Table
    request: Request

    def plan(self) -> Plan:
        layout = self.request.layout
        if layout is Layout.SAMPLES_IN_ROWS:
            return self._as(layout)
        taxon = self._taxon_column()
        if layout is None and not (self.request.taxon or self.request.count):
            if self._taxa_head_the_columns(taxon):
                return self._as(Layout.SAMPLES_IN_ROWS)
            if taxon is None:
                return self._without_known_names()
        if layout is Layout.TAXA_IN_ROWS:
            first_text = int(np.argmax(self._is_text))
            return self._taxa_in_rows(first_text if taxon is None else taxon)
        if taxon is None:
            raise self._no_counts("Name the column of taxa with --taxon.")
        if layout is Layout.INDIVIDUALS:
            return self._as(layout, taxon)
        return self._with_taxon_column(taxon)

    def _as(self, layout: Layout, taxon: int = 0, *counts: int, has_taxa: bool = True) -> Plan:
        return Plan(self.sheet, self.header, self.table, layout, taxon, counts, has_taxa)

    @cached_property
    def _head(self) -> Sheet:
        return self.table.body.take_rows(slice(_ROWS_EXAMINED))

    @cached_property
    def _is_text(self) -> BoolArray:
        return holds_text(self._head)

    @cached_property
    def _free(self) -> list[str]:
        """The headings, with a blank for each column that an option has claimed."""
        claimed = columns_found(self.table, self.request.describing)
        return ["" if column in claimed else name for column, name in enumerate(self.table.names)]

    @cached_property
    def _amounts(self) -> list[int]:
        """The columns of numbers whose headings have no conventional meaning."""
        filled = self.table.body.codes.any(axis=0)
        return [
            column
            for column, name in enumerate(self._free)
            if name and filled[column] and not self._is_text[column] and role(name) is None
        ]

    @cached_property
    def _keys(self) -> list[int]:
        """The columns that name samples, other than one that labels rows of metadata."""
        named = columns_found(self.table, self.request.sample)
        found = named.union(with_role(self._free, *KEY_ROLES))
        return [column for column in found if not self._labels_metadata(column)]

    def _labels_metadata(self, column: int) -> bool:
        top = self._head.take_rows(slice(8)).distinct(column)[1]
        return any(role(text) in (Role.SITE, Role.DATE, Role.REPLICATE) for text in top)

    def _share(self, column: int) -> float:
        return self.request.names.share(self._head.distinct(column)[1])

    def _taxon_column(self) -> int | None:
        """The column with the plainest heading, else the most detailed one with known names."""
        if self.request.taxon:
            return self._named_taxon_column(self.request.taxon)
        texts = np.flatnonzero(self._is_text).tolist()
        if headed := with_role(self._free, Role.TAXON):
            return max(headed, key=lambda column: (self._share(column) > 0.5, column in texts))
        ranks = with_role(self._free, Role.RANK)
        others = [c for c in texts if role(self.table.names[c]) not in (Role.RANK, Role.COMMENT)]
        known = [column for column in others if self._share(column) >= _TELLING_SHARE]
        labels = [c for c in with_role(self._free, Role.LABEL) if c in texts]
        candidates = [*known, *(c for c in ranks if c in texts)]
        if candidates and not known:
            return max(candidates, key=lambda c: headings.fineness(self.table.names[c]))
        detail = {column: len(self._head.distinct(column)[1]) for column in candidates}
        return max(detail, key=detail.__getitem__, default=labels[0] if labels else None)

    def _named_taxon_column(self, name: str) -> int:
        """The heading may stand under rows that describe the samples."""
        if self.table.find(name) is None:
            for row in range(min(len(self._head), 30)):
                if fold(name) in (texts := [fold(text) for text in self._head.row(row)]):
                    return texts.index(fold(name))
        return self.table.column(name, "--taxon")

    def _taxa_head_the_columns(self, taxon: int | None) -> bool:
        across = self.request.names.share([self.table.names[column] for column in self._amounts])
        if taxon is None:
            return across > 0
        down, heading = self._share(taxon), role(self.table.names[taxon])
        if across < _TELLING_SHARE or (heading is Role.TAXON and down >= _TELLING_SHARE):
            return False
        if heading is Role.TAXON or not (across >= 2 * down or down >= 2 * across):
            if heading is not Role.TAXON and set(self._keys) - {taxon}:
                return True  # a column such as the dominant taxon
            raise self._either_way("Both its header and its rows seem to name taxa")
        return across > down

    def _without_known_names(self) -> Plan:
        if not self._amounts:
            raise self._no_counts("Name the columns with --taxon and --count, or give --layout.")
        first = int(np.argmax(self._is_text))
        if self._labels_metadata(first) or with_role(self.table.names, Role.LINEAGE):
            return self._as(Layout.TAXA_IN_ROWS, self._last_leading_text(first))
        unexplained = [
            c for c in np.flatnonzero(self._is_text) if role(self.table.names[c]) is None
        ]
        if len(self._amounts) == 1 and unexplained:
            raise self._no_counts("Name the columns with --taxon and --count, or give --layout.")
        # A data frame has samples in rows by convention.
        if self._keys or self.sheet.row_numbers[0] < 0:
            return self._as(Layout.SAMPLES_IN_ROWS, has_taxa=False)
        raise self._either_way("No taxon names were recognised", NoCountsError)

    def _last_leading_text(self, column: int) -> int:
        while column + 1 < self.sheet.width and self._is_text[column + 1]:
            column += 1
        return column if self._is_text[: column + 1].all() else 0

    def _with_taxon_column(self, taxon: int) -> Plan:
        if self.request.count:
            return self._as(Layout.LONG, taxon, self.table.column(self.request.count, "--count"))
        amounts = [column for column in self._amounts if column != taxon]
        counts = self._count_columns()
        is_keyed = bool(set(self._keys) - {taxon}) or self.request.layout is Layout.LONG
        if role(self.table.names[taxon]) in KEY_ROLES or not self.table.names[taxon]:
            is_keyed = is_keyed and self._repeats(taxon)
        if not is_keyed and self._spreads_over_columns(taxon, amounts, counts):
            return self._as(Layout.TAXA_IN_ROWS, taxon)
        amounts = [c for c in amounts if not headings.describes_samples(self.table.names[c])]
        parts = self._parts(amounts)
        if parts and (not counts or self._adds_up(counts[0], parts)):
            return self._as(Layout.LONG, taxon, *parts)
        if not counts:
            counts = [column for column in amounts if not self._is_a_trait(column, taxon)]
        if len(counts) > 1:
            raise InputError(
                f"{self.table.source}: the counts could be in any of the columns "
                f"{listing([self.table.label(column) for column in counts])}. Choose one with "
                "--count or, if each column is a sample, give --layout taxa-in-rows."
            )
        if counts:
            return self._as(Layout.LONG, taxon, *counts)
        if self.request.layout is None and self._repeats(taxon, *self._keys):
            return self._as(Layout.INDIVIDUALS, taxon)
        raise self._no_counts(
            "Name the column of counts with --count or, if each row is one individual, give "
            "--layout individuals."
        )

    def _taxa_in_rows(self, taxon: int) -> Plan:
        """Samples in columns may be nested in sites that have a column of their own."""
        amounts = [column for column in self._amounts if column != taxon]
        if set(self._keys) - {taxon} and amounts and self._repeats(taxon):
            return self._as(Layout.LONG, taxon, *amounts)
        return self._as(Layout.TAXA_IN_ROWS, taxon)

    def _count_columns(self) -> list[int]:
        """The columns with the plainest kind of heading for a count."""
        totals = [c for c, name in enumerate(self._free) if headings.words(name) == "total"]
        count, amount, *derived = (with_role(self._free, kind) for kind in VALUE_ROLES)
        amount = [column for column in amount if not numbers_the_rows(self._head, column)]
        counted = [c for c in with_role(self._free, Role.COUNTED) if self._varies_in_samples(c)]
        filled = self.table.body.codes.any(axis=0)
        if any(derived):
            # Beside percentages, N or Total is the number counted in the whole sample.
            amount, totals = (
                [c for c in cs if self._varies_in_samples(c)] for cs in (amount, totals)
            )
        for columns in (count, amount, totals, counted, *derived):
            numeric = [column for column in columns if filled[column] and not self._is_text[column]]
            if numeric or (columns is count and count and filled[count[0]]):
                return numeric or count
        return count or amount

    def _spreads_over_columns(self, taxon: int, amounts: list[int], counts: list[int]) -> bool:
        """Whether a table with no column for samples has a column for each sample."""
        if len({headings.words(self.table.names[column]) for column in counts}) < len(counts):
            return self.header > 0  # Count, Count, Count under a row of sites
        if self._parts(amounts) and headings.is_stage_label(self.table.names[amounts[0]]):
            return False
        if counts and role(self.table.names[counts[0]]) is Role.COUNT:
            return self._adds_up(counts[0], amounts)
        if len(amounts) > 1 and not self._repeats(taxon, *with_role(self._free, Role.STAGE)):
            return True
        unexplained = [
            column
            for column in np.flatnonzero(self._is_text).tolist()
            if column != taxon and self._free[column] and role(self._free[column]) is None
        ]
        is_alone = len(amounts) == 1 and not unexplained and not counts
        return is_alone or (not amounts and not counts and self._labels_metadata(taxon))

    def _parts(self, amounts: list[int]) -> list[int]:
        """Columns that split the count by life stage or by replicate."""
        for is_part in (headings.is_stage_label, headings.is_replicate_label):
            parts = [c for c, name in enumerate(self._free) if is_part(name)]
            if len(parts) > 1 and set(parts) & set(amounts):
                return parts
        return []

    def _adds_up(self, total: int, parts: list[int]) -> bool:
        values = rough_values(self._head.take_columns([total, *parts]))
        return is_sum(values[:, 0], values[:, 1:])

    def _combinations(self, *columns: int) -> int:
        return len(np.unique(self._head.codes[:, list(columns)], axis=0)) if columns else 1

    def _repeats(self, *columns: int) -> bool:
        """Whether over a quarter of the named rows repeat an earlier one in these columns."""
        named = np.count_nonzero(self._head.codes[:, columns[0]])
        return self._combinations(*columns) < 0.75 * named

    def _varies_in_samples(self, column: int) -> bool:
        return self._combinations(column, *self._keys) > self._combinations(*self._keys)

    def _is_a_trait(self, column: int, taxon: int) -> bool:
        """Whether a column's numbers belong to the taxon or to the sample, and so are no counts."""
        if numbers_the_rows(self._head, column):
            return True
        by_taxon = self._combinations(column, taxon) == self._combinations(taxon)
        by_sample = bool(self._keys) and not self._varies_in_samples(column)
        return (by_taxon and self._repeats(taxon)) or (by_sample and self._repeats(*self._keys))

    def _no_counts(self, remedy: str) -> InputError:
        labels = [self.table.label(column) for column in range(self.sheet.width)]
        return NoCountsError(
            f"{self.table.source}: no counts of taxa were recognised among the columns "
            f"{listing(labels, 20)}. {remedy}"
        )

    def _either_way(self, cause: str, error: type[InputError] = InputError) -> InputError:
        across = [self.table.names[column] for column in self._amounts]
        return error(
            f"{self.table.source}: {cause[0].lower()}{cause[1:]}, so its layout is unclear. Give "
            f"--layout samples-in-rows if the columns ({listing(across, 3)}) are taxa, --layout "
            "taxa-in-rows if they are samples, or --taxon and --count for a long table."
        )
