"""Tables with a row for each sample and a column for each taxon."""

from collections.abc import Collection

import numpy as np

from pmastat.arrays import BoolArray, FloatArray
from pmastat.errors import InputError
from pmastat.tables import headings
from pmastat.tables.cells import Table
from pmastat.tables.contents import holds_text, is_sum, numbers_the_rows, rough_values
from pmastat.tables.extra_rows import without_repeated_headers, without_totals, without_traits
from pmastat.tables.headings import KEY_ROLES, Role, role
from pmastat.tables.records import Records, abundances, has_percent_signs
from pmastat.tables.request import Layout, Request, TaxonNames, columns_found, columns_named
from pmastat.tables.sections import find_appendix, is_total_label
from pmastat.tables.subtotals import metrics_of_others, name_lone_totals
from pmastat.tables.units import Headings
from pmastat.text import listing

_SHORT = 2  # letters, up to which a heading such as X or N may be a code for a taxon


def read_wide(table: Table, request: Request, described: Collection[int] = ()) -> Records:
    """Read the table. The columns in `described` are already known not to be taxa."""
    table = without_repeated_headers(table)
    keys = columns_named(table, request.sample, "--sample")
    columns_named(table, request.ignore, "--ignore")
    filters = [name for name in request.where if not request.names.recognises(name)]
    claimed = {*described, *columns_found(table, [*request.describing, *filters])}
    heads = Headings.of(table, request.names)
    labels = name_lone_totals(heads.labels, request.names)
    is_text = holds_text(table.body)
    derived = heads.derived | metrics_of_others(labels, request.names.taxonomy)
    taxa = _taxon_columns(table, labels, is_text, claimed | derived, request.names)
    taxa = _before_appendix(table, labels, taxa, request.names)
    others = sorted(set(range(len(labels))) - set(taxa))

    keys = keys or [c for c in others if role(table.names[c]) in KEY_ROLES]
    keys = keys or [c for c in others if is_text[c]][:1] or [c for c in others if c < taxa[0]][:1]
    table = without_traits(table, keys[0]) if keys else table
    table = without_totals(table, keys, taxa).where(request.where)
    values = abundances(table, taxa, blank_is_zero=True)
    row, column = np.divmod(np.flatnonzero(values > 0), len(taxa))

    doubtful = [c for c in others if not is_text[c] or (c > taxa[0] and not role(labels[c]))]
    left_out = [table.names[c] for c in doubtful if labels[c] and c not in {*claimed, *keys}]
    return Records(
        Layout.SAMPLES_IN_ROWS,
        table,
        others,
        row,
        column,
        values[row, column],
        [labels[column] for column in taxa],
        stated_values="percentages" if has_percent_signs(table, taxa) else heads.kind,
        notes=(f"Not counted as taxa: {listing(left_out, 20)}.",) if left_out else (),
    )


def _taxon_columns(
    table: Table, labels: list[str], is_text: BoolArray, claimed: set[int], names: TaxonNames
) -> list[int]:
    """Every column that nothing shows to be something else, so that no taxon is lost."""
    are_codes = np.median([len(label) for label in labels]) <= _SHORT
    known, unknown = [], []
    for column, label in enumerate(labels):
        if column in claimed or not label:
            continue
        if names.recognises(label):
            known.append(column)
        elif not is_text[column] and ((are_codes and len(label) <= _SHORT) or not _is_other(label)):
            unknown.append(column)
    unknown = sorted([*unknown, *_words_among_taxa(table, [*known, *unknown], is_text, claimed)])
    if unknown:
        unknown = _plausible(table, unknown, known)
    taxa = sorted([*known, *unknown])
    _check_headed(table, taxa, is_text, claimed)
    return taxa


def _before_appendix(
    table: Table, labels: list[str], taxa: list[int], names: TaxonNames
) -> list[int]:
    others = set(range(taxa[0], len(labels))).difference(taxa)
    totals = [column for column in others if is_total_label(labels[column])]
    if not any(total < taxa[-1] for total in totals):
        return taxa
    columns = sorted([*taxa, *totals])
    cells = table.body.take_columns(columns)
    appendix = find_appendix(table.source, [labels[c] for c in columns], cells, names)
    return sorted(set(taxa).difference(columns[place] for place in appendix))


def _words_among_taxa(
    table: Table, taxa: list[int], is_text: BoolArray, claimed: set[int]
) -> list[int]:
    """Columns between taxa in which words outnumber the counts."""
    between = range(min(taxa, default=0), max(taxa, default=0))
    columns = [
        c for c in between if is_text[c] and c not in claimed and not _is_other(table.names[c])
    ]
    values = rough_values(table.body.take_columns(columns))
    return [c for c, cells in zip(columns, values.T, strict=True) if cells.any() and c not in taxa]


def _is_other(label: str) -> bool:
    return role(label) is not None or headings.describes_samples(label)


def _plausible(table: Table, unknown: list[int], known: list[int]) -> list[int]:
    """Those columns with unfamiliar headings whose place and numbers suit a taxon."""
    if unknown[0] == 0 and numbers_the_rows(table.body, 0):
        unknown = unknown[1:]
    values = rough_values(table.body)
    if known:
        unknown = _within_the_taxa(table, unknown, known)
        are_whole = (values == values.round()).all(axis=0)
        suits = (values >= 0).all(axis=0) & (are_whole | ~are_whole[known].all())
        # One odd cell is a slip to report, not a sign that the column is no taxon.
        odd_cells = ((values < 0) | (values != values.round())).sum(axis=0)
        unknown = [c for c in unknown if suits[c] or 2 * odd_cells[c] < max(len(values), 3)]
    return _without_sum(values, unknown, known)


def _within_the_taxa(table: Table, unknown: list[int], known: list[int]) -> list[int]:
    """Leave out the few that stand among the leading descriptions or beyond the only total."""
    candidates = {*known, *unknown}
    leading = [c for c in range(known[0]) if c not in candidates and table.names[c]]
    start = max((c for c in leading if role(table.names[c]) is not Role.SUMMARY), default=-1)
    totals = [c for c, name in enumerate(table.names) if headings.is_statistic(name)]
    end = totals[0] if totals and totals[0] > known[-1] else len(table.names)
    within = [column for column in unknown if start < column < end]
    return within if len(unknown) - len(within) <= len(known) else unknown


def _without_sum(values: FloatArray, unknown: list[int], known: list[int]) -> list[int]:
    """Leave out a first or last column that is the sum of the rest in several rows."""
    taxa = sorted([*known, *unknown])
    for end in {*taxa[:1], *taxa[-1:]}.intersection(unknown):
        rest = [column for column in taxa if column != end]
        if np.count_nonzero(values[:, end]) > 2 and is_sum(values[:, end], values[:, rest]):
            return [column for column in unknown if column != end]
    return unknown


def _check_headed(table: Table, taxa: list[int], is_text: BoolArray, claimed: set[int]) -> None:
    if not taxa:
        raise InputError(
            f"{table.source}: no taxa were recognised among {listing(table.names, 20)}. "
            "Check --layout, or list the names in a --taxonomy file."
        )
    for column in range(taxa[0], len(table.names)):
        if not table.names[column] and not is_text[column] and column not in claimed:
            values = rough_values(table.body.take_columns([column, *taxa]))
            if values[:, 0].any() and not is_sum(values[:, 0], values[:, 1:]):
                raise InputError(
                    f"{table.source}, {table.label(column)} has numbers but no taxon name. Write "
                    f"the name, or leave it out with --ignore '{table.label(column)}'."
                )
