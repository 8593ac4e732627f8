"""Tables with a line for each sample and a line for each taxon, whichever way round.

Here samples are rows and taxa are columns; `headers` turns a table that has them the other way.
"""

from collections.abc import Sequence

import numpy as np

from pmastat.arrays import BoolArray, FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.numbers import numbers_of
from pmastat.tables.reading import Role
from pmastat.tables.recognise import quantities, selection
from pmastat.tables.recognise.account import Account
from pmastat.tables.recognise.block import Block, Side
from pmastat.tables.recognise.contents import with_contents
from pmastat.tables.recognise.fields import check_names, find_fields, without_units
from pmastat.tables.recognise.headers import Grid
from pmastat.tables.recognise.records import Records
from pmastat.tables.recognise.taxa import with_sections
from pmastat.tables.recognise.totals import without_totals
from pmastat.tables.table import Table
from pmastat.tables.vocabulary import KEYS, Meaning
from pmastat.text import listing


def read_wide(grid: Grid, account: Account, joins: Sequence[Table]) -> Records:
    table = grid.table
    is_field = find_fields(grid, account)
    names, stated = without_units(grid, is_field)
    fields, columns = np.flatnonzero(is_field).tolist(), np.flatnonzero(~is_field).tolist()
    if not columns or not len(table):
        raise InputError(f"{table.source} has headings but no rows of data, or no counts of taxa.")
    described, counts = (
        with_contents(table.select(fields), None, account.names),
        table.select(columns),
    )
    account.show(described)
    unknown = [c for c in described.having(None, Meaning.GROUPING) if fields[c] < columns[0]]
    unknown = [c for c in unknown if described.is_text[c] or fields[c] < grid.headers]
    labels = sorted([*described.having(*KEYS), *unknown])
    described = selection.filled_down(described, labels, is_wide=True)
    described = selection.joined(described, joins, account)

    values, names = numbers_of(counts.body, table.decimal), [names[c] for c in columns]
    row, column, value = _entries(values)
    of_samples = list(selection.exclusions(described, account, labels))
    of_taxa = list(selection.exclusions(traits := grid.taxa.take(~is_field), account))
    of_taxa.append((account.listed("ignore", names), selection.IGNORED))
    samples, taxa = _side(described, row, of_samples), _side(traits, column, of_taxa)
    block = Block(account, samples, taxa, value)
    if any(grid.kinds):
        stated, is_derived = quantities.best_kind(grid.kinds)
        block.drop(samples, is_derived, "of other quantities")
    stated = stated or quantities.kind_by_signs(counts.body)
    account.state(values=stated or "counts")
    is_empty = ~counts.is_filled
    block.drop(taxa, is_empty & ~np.array(names, dtype=object).astype(bool), "without counts")
    item = with_sections(block, names, is_empty & table.body.transposed)
    names = without_totals(block, labels, names)
    names = names if item is taxa.item else [names[line] for line in item]
    is_total = ~taxa.kept & taxa.wanted
    for side, excluded in ((samples, of_samples), (taxa, of_taxa)):
        for lines, reason in excluded:
            block.drop(side, lines, reason, counts=True)
    blank = "error" if account.options.blank == "error" else "zero"
    quantities.check_cells(counts, values, samples.kept[:, None] & taxa.kept, account, blank)
    check_names(block, names, values)

    listed = [c for c in described.columns[grid.headers : len(fields)] if not described.is_text[c]]
    others = [described.names[c] for c in listed if described.meanings[c] not in KEYS]
    side, what = (samples, "is a sample") if table.body.transposed else (taxa, "is a taxon")
    places = np.array(grid.samples or columns)
    account.assign(grid.file, places[~side.kept].tolist(), Role.IGNORED, "is left out")
    account.assign(grid.file, places[side.kept].tolist(), Role.COUNT, what)
    if side is taxa:
        account.assign(grid.file, places[is_total].tolist(), Role.TOTAL, "sums up other columns")
        others += table.labels(places[~taxa.kept])
    if any(others):
        account.note(f"Not counted as taxa: {listing(list(filter(None, others)), 30)}.")
    for total in counts.having(Meaning.TOTAL)[-1:]:
        if stated or (value % 1).any():  # it may be the number counted
            index, texts = counts.key(total)
            described = described.with_column(counts.names[total], texts, index, Meaning.DECLARED)
    if not (used := block.used).all() or not (samples.kept.all() and taxa.kept.all()):
        row, value = (samples.kept.cumsum() - 1)[row[used]], value[used]
        column = (taxa.kept.cumsum() - 1)[column[used]]
        names = np.array(names, dtype=object)[taxa.kept].tolist()
    return Records(described.take(samples.kept), row, column, value, names, grid.ranks, stated)


def _side(table: Table, line: IntArray, excluded: list[tuple[BoolArray, str]]) -> Side:
    kept = np.ones(len(table), dtype=bool)
    return Side(table, np.arange(len(table)), line, kept, selection.remaining(table, excluded))


def _entries(values: FloatArray) -> tuple[IntArray, IntArray, FloatArray]:
    """The rows, columns and values of the counts, taken in the order in which they are stored."""
    is_turned = values.flags.f_contiguous
    stored = values.T if is_turned else values
    cells = np.flatnonzero(is_filled := stored > 0)
    outer = np.repeat(np.arange(len(stored)), np.count_nonzero(is_filled, axis=1))
    inner = cells - outer * stored.shape[1]
    return (inner, outer, stored.take(cells)) if is_turned else (outer, inner, stored.take(cells))
