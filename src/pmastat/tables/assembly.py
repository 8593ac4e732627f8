"""From records to a table of counts: samples, their descriptions and the numbers counted."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import coo_array, csr_array

from pmastat.arrays import FloatArray, IntArray
from pmastat.errors import InputError
from pmastat.tables.amounts import Amounts, classify, scale_of
from pmastat.tables.cells import Table
from pmastat.tables.count_table import CountTable, Recognised
from pmastat.tables.headings import ROW_ROLES, TAXON_ROLES, Role, role, with_role, words
from pmastat.tables.keys import Key, Samples, check_named, distinct_labels, group_rows
from pmastat.tables.mixtures import check_not_merged, check_one_method
from pmastat.tables.records import Records, merge_spellings
from pmastat.tables.request import Layout, Request, Values, columns_found, columns_named
from pmastat.text import counted, fold, listing

_MOST_SPELLINGS = 4  # of one value; a column with more texts for each sample cannot describe it


def assemble(records: Records, request: Request, recognised: Recognised) -> CountTable:
    is_wide = recognised.layout in (Layout.SAMPLES_IN_ROWS, Layout.TAXA_IN_ROWS)
    is_tally = recognised.layout == Layout.INDIVIDUALS
    records = _with_distinct_taxa(records, keep_unused=is_wide)
    table = records.table
    check_one_method(table, request)
    samples = group_rows(records, request, is_wide=is_wide)
    check_named(table, samples, is_wide=is_wide)

    ignored = columns_found(table, request.ignore)
    keys = {key.column for key in samples.keys}
    others = [column for column in records.described if column not in keys]
    constant = {
        c: rows for c in others if (rows := _describing_rows(table, samples, c)) is not None
    }
    values, repeated = _summed(records, samples)
    if repeated.any():
        varying = [c for c in others if c not in constant and c not in ignored]
        check_not_merged(records, samples, varying, is_wide=is_wide)

    amounts, total, n = _amounts(records, request, samples, values, constant)
    metadata = _metadata(table, samples, constant, is_wide=is_wide)
    site_columns, site_notes = _site_columns(table, request, samples, metadata)
    adjustments = [*table.notes, *samples.remarks]
    if not is_tally and (summed := np.count_nonzero(records.value) - values.nnz):
        adjustments.append(f"{counted(summed, 'repeated entry', 'repeated entries')} summed")
    frame = samples.to_frame()
    spelt = {fold(name): name for name in records.taxa} if records.ranks else {}
    return CountTable(
        counts=amounts.counts,
        samples=frame,
        taxa=tuple(records.taxa),
        is_count=amounts.is_count,
        n=n,
        metadata=metadata,
        repeats_taxa=(4 * repeated > np.diff(values.indptr)) & (not is_tally),
        site_columns=site_columns,
        ranks={spelt[fold(name)]: r for name, r in records.ranks.items() if fold(name) in spelt},
        source=table.source,
        notes=(*records.notes, *site_notes),
        adjustments=tuple(adjustments),
        recognised=replace(
            recognised,
            sample=tuple(table.label(key.column) for key in samples.keys if key.column >= 0),
            total=None if total is None else table.label(total),
            values=amounts.kind.value,
            columns=tuple(table.label(column) for column in records.described),
        ),
    )


def _with_distinct_taxa(records: Records, *, keep_unused: bool) -> Records:
    """Merge the spellings of each name."""
    taxon, names = records.taxon, records.taxa
    if not keep_unused:
        taxon, used = pd.factorize(taxon)
        names = [names[index] for index in used]
    if not names:
        raise InputError(f"{records.table.source} has no rows with a taxon.")
    merged, taxa = merge_spellings(names)
    return replace(records, taxon=merged[taxon], taxa=taxa)


def _summed(records: Records, samples: Samples) -> tuple[csr_array, IntArray]:
    """The values by sample and taxon, and how many taxa each sample lists more than once."""
    present = records.value > 0
    cells = samples.of_row[records.row[present]], records.taxon[present]
    # The imaginary part counts the entries, so that one sort serves both sums.
    shape = len(samples), len(records.taxa)
    both = coo_array((records.value[present] + 1j, cells), shape=shape).tocsr()
    repeated = np.diff(np.append(0, np.cumsum(both.data.imag > 1))[both.indptr])
    return csr_array((both.data.real.copy(), both.indices, both.indptr), shape=shape), repeated


def _describing_rows(table: Table, samples: Samples, column: int) -> IntArray | None:
    """For each sample a row with the column's value, if no sample has two. Blanks do not count."""
    codes = table.body.codes[:, column]
    rows = samples.first_rows
    if (codes[rows][samples.of_row] == codes).all():
        return rows
    if role(table.names[column]) in ROW_ROLES:
        return None
    if len(pd.unique(codes)) > _MOST_SPELLINGS * len(samples):
        return None
    key = Key.of(table, column)
    filled = np.flatnonzero(~key.is_blank)[::-1]
    rows = rows.copy()
    rows[samples.of_row[filled]] = filled
    agrees = key.index[rows][samples.of_row] == key.index
    # A value on some rows and none on others may mark a second sample, as "duplicate" does.
    is_once = np.bincount(samples.of_row[filled]).max() == 1
    return rows if (agrees | (key.is_blank & is_once)).all() else None


def _metadata(
    table: Table, samples: Samples, constant: dict[int, IntArray], *, is_wide: bool
) -> pd.DataFrame:
    columns = [
        column
        for column in constant
        if table.names[column]
        and table.body.codes[:, column].any()
        and (is_wide or role(table.names[column]) not in set(TAXON_ROLES) - {Role.LABEL})
    ]
    taken = samples.labels
    labels = distinct_labels([*taken, *(table.names[column] for column in columns)])[len(taken) :]
    cells = [table.body.texts[table.body.codes[constant[column], column]] for column in columns]
    return pd.DataFrame(dict(zip(labels, cells, strict=True)), index=range(len(samples)), dtype=str)


def _site_columns(
    table: Table, request: Request, samples: Samples, metadata: pd.DataFrame
) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The columns that replicates share, and a note if the user did not name them."""
    labels = dict(zip((key.column for key in samples.keys), samples.labels, strict=True))
    if not request.site:
        shared = [label for label in labels.values() if role(label) is not Role.REPLICATE]
        if not 0 < len(shared) < len(labels):
            return (), ()
        note = f"Samples with the same {listing(shared)} are replicates; --site changes that."
        return tuple(shared), (note,)
    names = []
    for column in columns_named(table, request.site, "--site"):
        name = labels.get(column, table.names[column])
        if column not in labels:
            if name not in metadata:
                raise InputError(
                    f"{table.source}: {table.label(column)} does not have one value for each "
                    "sample, so it cannot name sites. Add it to --sample, or correct --site."
                )
            index, values = merge_spellings(metadata[name].tolist(), dates=role(name) is Role.DATE)
            metadata[name] = pd.array(np.array(values, dtype=object)[index], dtype=str)
        names.append(name)
    return tuple(names), ()


def _amounts(
    records: Records,
    request: Request,
    samples: Samples,
    values: csr_array,
    constant: dict[int, IntArray],
) -> tuple[Amounts, int | None, FloatArray]:
    """What the values are, the column of numbers counted if one is used, and each sample's n."""
    table = records.table
    amounts = classify(values, request.values or records.stated_values)
    if request.values is Values.COUNTS and not amounts.is_whole.all():
        entry = np.argmax(records.value != records.value.round())
        raise InputError(
            f"{table.source}: {records.taxa[records.taxon[entry]]} in sample "
            f"{samples.name(records.row[entry])} is {records.value[entry]:g}, which is not a "
            "count. Correct it, or leave out --values counts."
        )
    if request.total:
        column = table.column(request.total, "--total")
        stated = _numbers_counted(table, column, constant)
        differs = stated[amounts.totals > 0] != amounts.totals[amounts.totals > 0]
        if amounts.kind is Values.COUNTS and not request.values and differs.any():
            amounts = classify(values, scale_of(amounts.totals))
    elif amounts.is_count.all():
        return amounts, None, amounts.totals
    elif found := _conventional_total(table, amounts, constant):
        column, stated = found
    else:
        return amounts, None, np.where(amounts.is_count, amounts.totals, np.nan)
    return amounts, column, np.where(amounts.is_count, amounts.totals, stated)


def _numbers_counted(table: Table, column: int, constant: dict[int, IntArray]) -> FloatArray:
    if column not in constant:
        raise InputError(
            f"{table.source}: {table.label(column)} does not have one value for each sample, so it "
            "cannot be the number counted. Correct --total."
        )
    rows = table.take(constant[column])
    stated = rows.numbers(column, missing=True)
    if (wrong := (stated < 0) | (stated % 1 > 0)).any():
        row = int(np.argmax(wrong))
        raise InputError(
            f"{rows.place(row, column)}: {stated[row]:g} is not a number of individuals. "
            "Correct the cell or --total."
        )
    return np.where(stated > 0, stated, np.nan)


def _conventional_total(
    table: Table, amounts: Amounts, constant: dict[int, IntArray]
) -> tuple[int, FloatArray] | None:
    """A column of numbers counted, as opposed to one that adds up the percentages or densities."""
    plain = [c for c, name in enumerate(table.names) if words(name) in ("n", "count", "total")]
    for column in (*with_role(table.names, Role.COUNTED), *plain):
        try:
            stated = _numbers_counted(table, column, constant)
        except InputError:
            continue
        name = words(table.names[column])
        is_sum = np.isclose(stated, amounts.totals, rtol=0.03)[~amounts.is_count].all()
        if amounts.kind is not Values.PERCENTAGES or name == "total":
            if is_sum or (name == "total" and amounts.kind is not Values.PERCENTAGES):
                continue
        return column, stated
    return None
