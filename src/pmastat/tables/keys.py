"""Choosing the columns that name a sample."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import numbers_the_rows
from pmastat.tables.headings import KEY_ROLES, Role, describes_samples, role, with_role
from pmastat.tables.records import Records, combine, size
from pmastat.tables.request import Request, columns_found, columns_named
from pmastat.tables.samples import Grouper, Key, Samples, check_named
from pmastat.text import listing


def find_samples(records: Records, request: Request) -> Samples:
    """Group the rows by the columns that the user names, or else that convention suggests."""
    table = records.table
    if request.sample:
        columns = columns_named(table, request.sample, "--sample")
        if unusable := set(columns) - set(records.described):
            raise InputError(
                f"{table.source}: {table.label(min(unusable))} holds taxa or counts, so it cannot "
                "name samples. Correct --sample."
            )
        samples = Grouper(table).by(columns)
    else:
        ignored = columns_found(table, request.ignore)
        free = [c for c in records.described if c not in ignored and table.body.codes[:, c].any()]
        samples = _by_convention(records, free, request.site)
        if not samples.keys:
            columns = _wide_keys(table, free) if records.is_wide else _long_keys(records, free)
            samples = Grouper(table).by(columns) if columns else _unnamed(records)
    check_named(table, samples, is_wide=records.is_wide)
    return samples


def _by_convention(records: Records, free: list[int], site: tuple[str, ...]) -> Samples:
    """An identifier if it tells all samples apart; otherwise site, date and replicate."""
    table, usable = records.table, set(free)
    names = [name if column in usable else "" for column, name in enumerate(table.names)]
    identifiers, sites, places, dates, periods, replicates = (
        with_role(names, meaning) for meaning in KEY_ROLES
    )
    stated = sorted(columns_found(table, site) & usable)
    unheaded = [
        column
        for column in free
        if records.is_wide
        and not table.names[column]
        and (table.body.transposed or not table.is_numeric(column))
    ]
    # Without a familiar heading, the sites are the leading labels.
    where = sites or places or stated or unheaded
    when_and_which = [*(dates or periods)[:1], *replicates[:1]]
    if not where and not identifiers and when_and_which:
        where = [c for c in _unfamiliar(table, free) if c < min(when_and_which)]
        where = [column for column in where if not table.is_numeric(column)]

    grouper = Grouper(table)
    finer = [*stated, *sites, *places, *dates, *periods, *unheaded]
    described = grouper.by([*where[:1], *when_and_which], then=finer)
    if len(sites) > 1 and not records.is_wide:
        _check_site_spellings(table, grouper, described, sites[1:])
    if not identifiers:
        return described
    named = grouper.by(identifiers[:1], then=identifiers[1:])
    both = grouper.by([key.column for key in described.keys], then=identifiers)
    if len(both) == len(described) and replicates and where:
        return described  # it shows which samples are replicates
    return named if len(both) == len(named) else both


def _check_site_spellings(
    table: Table, grouper: Grouper, samples: Samples, names: list[int]
) -> None:
    """Refuse a second name for the site that cuts a stray row or two off from their sample."""
    columns = [key.column for key in samples.keys]
    for column in set(names) & set(columns):
        whole = grouper.by([c for c in columns if c != column])
        own, all_rows = (np.bincount(s.of_row)[s.of_row] for s in (samples, whole))
        if (is_stray := (own <= 2) & (all_rows > 3 * own)).any():
            row = int(np.argmax(is_stray))
            raise InputError(
                f"{table.place(row, column)}: {table.body.row(row)[column]!r} differs from the "
                f"other rows of sample {whole.name(row)}. Correct it, or name the columns that "
                "make a sample with --sample."
            )


def _unfamiliar(table: Table, columns: list[int]) -> list[int]:
    """The columns whose headings do not rule out that they name samples."""
    return [
        column
        for column in columns
        if role(table.names[column]) in (None, Role.ROW_ID, Role.LABEL)
        and not describes_samples(table.names[column])
    ]


def _wide_keys(table: Table, free: list[int]) -> list[int]:
    """The first column of labels, for each row is a sample."""
    unfamiliar = _unfamiliar(table, free)
    others = [c for c in free if role(table.names[c]) is None and not table.is_numeric(c)]
    return [*sorted(unfamiliar, key=table.is_numeric), *others][:1]


def _long_keys(records: Records, free: list[int]) -> list[int]:
    """The column with an unfamiliar heading that names the samples, if there is just one."""
    table = records.table
    taxon = pd.factorize(records.taxon)[0]
    taxa_repeat = size(taxon) < len(taxon)
    groupings = {
        column: index
        for column in free
        if role(table.names[column]) in (None, Role.ROW_ID, Role.LABEL)
        and not numbers_the_rows(table.body, column)
        and 1 < size(index := table.body.distinct(column)[0]) < max(len(table), 4)
        and not (taxa_repeat and size(combine(taxon, index[records.row])) == size(taxon))
    }
    if not groupings:
        return []
    finest = max(_unfamiliar(table, list(groupings)) or groupings, key=lambda c: size(groupings[c]))
    samples = groupings[finest]
    if taxa_repeat and all(size(combine(samples, g)) == size(samples) for g in groupings.values()):
        return [finest]
    raise InputError(
        f"{table.source}: it is unclear which columns name a sample. Give --sample with one or "
        f"more of {listing([table.label(column) for column in groupings])}; or, if the table is "
        "one sample, --ignore them."
    )


def _unnamed(records: Records) -> Samples:
    """Rows of a wide table go by their numbers; a long table is one sample, named for its file."""
    body = records.table.body
    if records.is_wide:
        index = np.arange(len(body))
        names = [str(number) for number in (body.row_numbers if body.from_frame else index + 1)]
    else:
        index = np.zeros(len(body), dtype=np.int64)
        file, _, sheet = body.name.partition(", sheet ")
        names = [sheet or (PurePath(file).stem if "." in file else "1")]
    return Samples(index, [Key(-1, "sample", index, names)])
