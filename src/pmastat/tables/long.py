"""Tables with a row for each taxon in each sample, or for each individual."""

from dataclasses import replace

import numpy as np

from pmastat.arrays import BoolArray, FloatArray
from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.evidence import TELLING_SHARE
from pmastat.tables.extra_rows import check_total_sites, without_repeated_headers, without_totals
from pmastat.tables.headings import KEY_ROLES, TAXON_ROLES, Role, with_role
from pmastat.tables.layouts import Plan
from pmastat.tables.numbers import is_missing
from pmastat.tables.portals import only_abundances, units_of_others
from pmastat.tables.records import Records, abundances, has_percent_signs
from pmastat.tables.request import Request, TaxonNames, columns_found, columns_named
from pmastat.tables.sections import without_appendix
from pmastat.tables.spellings import is_year
from pmastat.tables.subtotals import metrics_of_others
from pmastat.tables.taxon_columns import rank_columns, row_taxa
from pmastat.text import counted, listing

_NO_TAXON = ("no organisms", "no individuals", "no taxa", "no animals", "no catch", "empty sample")


def read_long(plan: Plan, request: Request) -> Records:
    taxon, counts = plan.reading.taxon, list(plan.reading.counts)
    table = without_repeated_headers(plan.table)
    keys = sorted(columns_found(table, request.sample)) or with_role(table.names, *KEY_ROLES)
    if not set(range(len(table.names))) - {taxon, *counts, *with_role(table.names, *TAXON_ROLES)}:
        table = without_appendix(table, taxon, counts, request.names)  # of its one sample
    data = without_totals(table, [taxon, *keys], counts, rank_columns(table, taxon).values())
    if len(data) < len(table):
        check_total_sites(table, keys, taxon)
    table = data.where(request.where)
    ignored = {taxon, *counts, *columns_named(table, request.ignore, "--ignore")}
    table, stated = only_abundances(table, keys, ignored | units_of_others(table, counts))
    if len(counts) == 1:
        _check_thousands(table, counts[0], ignored)
        heading = f"{table.names[counts[0]]} {table.unit(counts[0])}".strip()
        stated = stated or headings.stated_values(heading)
    if counts and has_percent_signs(table, counts):
        stated = "percentages"

    table = _without_metrics(table, taxon, request.names)
    taxa = row_taxa(table, taxon)
    names = ["" if name.lower() in _NO_TAXON else name for name in taxa.names]
    is_named = np.array([bool(name) for name in names], dtype=bool)[taxa.index]
    present = is_named & ~_absent(table, counts)
    _check_unnamed(table.take(~is_named), taxon, counts)

    rows = np.flatnonzero(present)
    if counts:
        values = abundances(table.take(present), counts, blank_is_zero=len(counts) > 1)
    else:
        values = np.ones((len(rows), 1))
    used = {taxon, *counts, *rank_columns(table, taxon).values()}
    described = [column for column in range(len(table.names)) if column not in used]
    records = Records(
        plan.reading.layout,
        table,
        described,
        rows,
        taxa.index[rows],
        values.sum(axis=1),
        names,
        taxa.ranks,
        stated,
        taxa.notes,
    )
    labels = [table.names[column] for column in counts]
    if len(counts) <= 1:
        return records
    if headings.are_stage_labels(labels):
        return replace(records, notes=(*records.notes, f"Life stages added: {listing(labels)}."))
    return _sample_for_each_column(records, values, labels)


def _check_thousands(table: Table, count: int, ignored: set[int]) -> None:
    """An unquoted 1,200 spills into the next column, unseen if that is for comments."""
    after = count + 1
    if (
        table.body.separator != ","
        or after in ignored
        or after not in with_role(table.names, Role.COMMENT)
    ):
        return
    if (spilt := table.body.matches(after, lambda text: len(text) == 3 and text.isdigit())).any():
        row = int(np.argmax(spilt))
        number = ",".join(table.body.row(row)[count : after + 1])
        raise InputError(
            f"{table.place(row, count)}: {number} may be one number, cut at its comma. Write it "
            f"without the comma or, if it is not, give --ignore {table.label(after)}."
        )


def _without_metrics(table: Table, taxon: int, names: TaxonNames) -> Table:
    """Leave out rows such as Sum or Depth, which a wide table brings when it is made long."""
    texts = table.body.distinct(taxon)[1]
    metrics = {text: None for text in texts if headings.is_metric(text) and not names.knows(text)}
    metrics |= {texts[place]: None for place in sorted(metrics_of_others(texts, names.taxonomy))}
    if not metrics or names.share([t for t in texts if t not in metrics]) < TELLING_SHARE:
        return table
    kept = table.take(~table.body.matches(taxon, metrics.__contains__))
    return kept.noting(
        f"{counted(len(table) - len(kept), 'row')} of {listing(metrics, 5)} left out"
    )


def _absent(table: Table, counts: list[int]) -> BoolArray:
    """Darwin Core's records of absence, which have no count."""
    status = table.find("occurrenceStatus")
    if status is None:
        return np.zeros(len(table), dtype=bool)
    absent = table.body.matches(status, lambda text: text.lower() == "absent")
    return absent & table.body.matches(counts[0], is_missing) if counts else absent


def _check_unnamed(unnamed: Table, taxon: int, counts: list[int]) -> None:
    """A row without a taxon may only record an empty sample."""
    holds_something = np.zeros(len(unnamed), dtype=bool)
    for column in counts or with_role(unnamed.names, Role.MEASUREMENT):
        holds_something |= ~unnamed.body.matches(column, _is_nothing)
    if holds_something.any():
        raise InputError(
            f"{unnamed.place(int(np.argmax(holds_something)), taxon)}: the row has individuals but "
            "no taxon. Write the name or, if the row is a total, write Total."
        )


def _is_nothing(text: str) -> bool:
    return is_missing(text) or not text.strip("0.,")


def _sample_for_each_column(records: Records, values: FloatArray, labels: list[str]) -> Records:
    """Repeat the rows for each column of counts, with the column's heading as their replicate."""
    table = records.table
    rows, columns = len(table), len(labels)
    heading = "year" if all(map(is_year, labels)) else "replicate"
    heading = heading if table.find(heading) is None else "column"
    stacked = table.take(np.repeat(np.arange(rows), columns))
    stacked = stacked.with_column(heading, labels, np.tile(np.arange(columns), rows))
    return replace(
        records,
        table=stacked,
        described=[*records.described, len(table.names)],
        row=(records.row[:, None] * columns + np.arange(columns)).ravel(),
        taxon=np.repeat(records.taxon, columns),
        value=values.ravel(),
    )
