"""Which columns of a long table hold its counts."""

from typing import NamedTuple

from pmastat.arrays import IntArray
from pmastat.errors import InputError, Remedy
from pmastat.tables.numbers import counts_up
from pmastat.tables.reading import Role
from pmastat.tables.recognise.account import Account
from pmastat.tables.sheet import combine, size, varies
from pmastat.tables.table import Table
from pmastat.tables.vocabulary import COUNTING, DERIVED, Meaning, kind_of_labels, quantity, words
from pmastat.text import listing

_NUMBERING = ("no", "nr", "num", "number", "#", "individual", "ind", "indiv", "fish")
_TALLY = Remedy("layout", "individuals", "Each row is one individual")


class Counts(NamedTuple):
    """The columns of counts; none if each row is an individual.

    Attributes:
        parts: What several columns are, such as `stage` (summed) or `replicate`.
        total: A column that adds them up.
    """

    columns: list[int]
    parts: str = ""
    total: int | None = None


def numbers_rows(table: Table, column: int) -> bool:
    """Whether a heading that may number the rows does so."""
    return words(table.names[column]) in _NUMBERING and counts_up(table.body, column)


def find_counts(table: Table, taxon: int, samples: IntArray, account: Account) -> Counts:
    options = account.options
    claimed = {taxon, *account.named(table, "ignore", "sample", "site", "visit", "total")}
    free = [c for c in table.columns if c not in claimed and table.filled(c).any()]
    numeric = [c for c in free if not table.is_text[c] or table.meanings[c] is Meaning.COUNT]
    unexplained = [c for c in numeric if table.meanings[c] is None]
    if options.layout == "individuals":
        return Counts([])
    if options.count:
        columns, reason = table.listed([options.count], "count"), "is named so"
        kinds = (kind_of_labels([table.names[column]]) for column in columns)
        parts = next(filter(None, kinds), "stage") if len(columns) > 1 else ""
    else:
        columns, parts = _parts(table, numeric, unexplained, options.layout)
        columns, reason = columns or _headed(table, numeric, samples), "by its heading"
        is_total = not parts and [table.meanings[c] for c in columns] == [Meaning.TOTAL]
        if is_total and len(own := _unfixed(table, unexplained, taxon, samples)) > 1:
            columns = own
    is_numbering = (
        len(table) > 3 and not options.count and any(numbers_rows(table, c) for c in columns)
    )
    if not parts and (len(columns) != 1 or is_numbering):
        # With no one heading to go by, the structure must leave one reading.
        taxa, reason = table.key(taxon).rows, "is the only column that can be"
        is_tally = 4 * size(combine(samples, taxa)) <= 3 * len(table)
        own = _unfixed(table, unexplained, taxon, samples)
        columns = columns or own or unexplained * (not is_tally)
        if not columns and not is_tally:
            weighed = table.labels(table.having(Meaning.MEASUREMENT))
            remedies = (Remedy("count", label, f"Take shares from {label}") for label in weighed)
            raise InputError(f"{table.source} has taxa but no column of counts.", _TALLY, *remedies)
        if len(columns) > 1 or (columns and (is_tally or is_numbering)):
            labels = table.labels(columns)
            are_samples = (
                len(columns) > 1 and set(columns) <= set(unexplained) and not options.layout
            )
            raise InputError(
                f"{table.source}: it is unclear which column has the counts: {listing(labels)}.",
                *(
                    Remedy("count", label, f"Use {label}")
                    for c, label in zip(columns, labels[:8], strict=False)
                    if table.filled(c).all()
                ),
                *[Remedy("count", ",".join(labels), "Add them up")] * are_samples,
                *[Remedy("layout", "taxa-in-rows", "Each of them is a sample")] * are_samples,
                *[_TALLY] * (is_tally or is_numbering),
            )
    account.assign(table, columns, Role.COUNT, reason)
    totals = [c for c in numeric if table.meanings[c] is Meaning.TOTAL and c not in columns]
    return Counts(columns, parts, next(iter(totals), None)) if parts else Counts(columns[:1])


def _is_fixed(table: Table, column: int, groups: IntArray) -> bool:
    return size(groups) < len(table) and not varies(table.key(column).rows, groups).any()


def _unfixed(table: Table, columns: list[int], taxon: int, samples: IntArray) -> list[int]:
    """Those of the columns that describe neither the samples nor the taxa."""
    taxa = table.key(taxon).rows
    return [c for c in columns if not any(_is_fixed(table, c, by) for by in (samples, taxa))]


def _headed(table: Table, numeric: list[int], samples: IntArray) -> list[int]:
    """The columns whose headings say that they hold counts; failing those, shares or densities."""
    found = [c for c in table.having(*COUNTING, *DERIVED) if c in numeric]
    headed = [c for c in found if table.meanings[c] in COUNTING]
    headed = [c for c in headed if quantity(table.names[c]) in (None, "counts")]
    derived = [c for c in found if c not in headed]
    if len(found) > 1:
        # N or Total may be the number in the whole sample, and No. that of the row.
        own = [
            c
            for c in headed
            if table.meanings[c] is Meaning.COUNT or not _is_fixed(table, c, samples)
        ]
        totals = [c for c in table.having(Meaning.COUNTED) if "total" in words(table.names[c])]
        own = [c for c in own if c not in totals] or own
        headed = [c for c in own if not numbers_rows(table, c)] or own or headed * (not derived)
    codes = table.body.codes
    return [
        c for c in headed if c == headed[0] or (codes[:, c] != codes[:, headed[0]]).any()
    ] or derived[:1]


def _parts(
    table: Table, numeric: list[int], unexplained: list[int], layout: str | None
) -> tuple[list[int], str]:
    """Columns that split the count by life stage, replicate, year or season, and by which."""
    kinds = {
        c: kind_of_labels([table.names[c]])
        for c in numeric
        if table.meanings[c] is not Meaning.REPLICATE
    }
    found = [(unexplained, kind_of_labels(table.labels(unexplained)))]
    found += [([c for c in kinds if kinds[c] == kind], kind) for kind in ("replicate", "stage")]
    found += [(unexplained, "location" * (layout == "taxa-in-rows"))]
    has_count = any(table.meanings[c] is Meaning.COUNT for c in numeric)
    usable = (f for f in found if len(f[0]) > 1 and f[1] and not (has_count and f[1] == "stage"))
    return next(usable, ([], ""))
