"""Which columns name the samples, and whether the structure explains all the others."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pmastat.arrays import IntArray
from pmastat.errors import Remedy
from pmastat.tables.numbers import counts_up, is_missing
from pmastat.tables.reading import Role
from pmastat.tables.recognise.account import Account, leave_out
from pmastat.tables.recognise.names import TELLING_SHARE
from pmastat.tables.recognise.records import FILE, stem
from pmastat.tables.sheet import comes_again, first_rows, last_written, size, varies
from pmastat.tables.table import Table
from pmastat.tables.vocabulary import COUNTING, HARMLESS, KEYS, Meaning, words
from pmastat.text import counted, listing

UNKNOWN = (None, Meaning.GROUPING)
_MANY_REPEATS = 10
_OF_TAXON = "is fixed within each taxon"


@dataclass(frozen=True)
class Samples:
    """A table's rows grouped into samples.

    Attributes:
        table: A row for each sample: the key columns, then those that are fixed within samples.
        keys: How many key columns there are.
        of_row: The sample of each row of the file.
    """

    table: Table
    keys: int
    of_row: IntArray


def find_samples(
    table: Table, taxa: IntArray | None, account: Account, *, are_results: bool = False
) -> Samples:
    """Group the rows, whose `taxa` are given in a long table. Results are never added up."""
    account.show(table)
    ignored, named = account.named(table, "ignore"), account.named(table, "sample", "site", "visit")
    account.assign(table, ignored, Role.IGNORED, "is named so")
    used = [c for c in table.columns if c not in ignored and (c in named or table.filled(c).any())]
    account.explain(table, {*table.columns} - {*used}, Role.IGNORED, "is empty")
    is_summed = bool(ignored or account.options.sample)
    table = table.select(used)
    table, keys = _find_keys(table, taxa, account, are_results)
    groups = table.groups(keys)
    first, asked = first_rows(groups), len(account.questions)
    rows = dict.fromkeys(keys, first)
    for column in (c for c in table.columns if c not in keys):
        if (written := _where_written(table, column, groups, first)) is not None:
            rows[column] = written
            account.explain(table, [column], Role.DESCRIPTION, "is fixed within each sample")
        elif reason := _explanation(table, column, taxa, account):
            role = Role.TRAIT if reason == _OF_TAXON else Role.IGNORED
            account.explain(table, [column], role, reason)
        else:
            _ask_about(table, column, keys, groups, account)
    is_summed |= bool(table.having(Meaning.STAGE)) or asked < len(account.questions)
    if taxa is None and len(first) < len(table) and not is_summed:
        row = int(comes_again(groups).argmax())
        account.ask(
            f"{table.cell(row, keys[0])} names a sample for the second time. If they are "
            "replicates, add a column that numbers them.",
            Remedy("sample", table.labels(keys), "Add them up"),
        )
    samples = table.select(list(rows)).take(first)
    # Each value is shown as it is first spelt in the file.
    values = {column: table.key(column).rows[own] for column, own in rows.items()}
    codes = np.array([table.body.codes[rows[c][first_rows(v)[v]], c] for c, v in values.items()]).T
    return Samples(samples.with_codes(codes), len(keys), groups)


def _find_keys(
    table: Table, taxa: IntArray | None, account: Account, are_results: bool
) -> tuple[Table, list[int]]:
    """The key columns, and the table with any that had to be made up."""
    options, width = account.options, len(table.names)
    keys = table.listed(options.sample, "sample") or _default_keys(table, taxa, account)
    if not options.sample and all(table.meanings[c] is Meaning.REPLICATE for c in keys):
        # A wide table's rows are its samples; otherwise the file is the one sample or site.
        by_row = taxa is None and not keys and len(table) > 1
        labels = table.body.row_numbers.astype(str).tolist() if by_row else [stem(table.source)]
        name, meant = ("site", Meaning.SITE) if keys else ("sample", Meaning.SAMPLE)
        table = table.with_column(name, labels, np.arange(len(table)) * by_row, meant)
        keys = [width, *keys]
    named = account.named(table, "site", "visit")
    keys = list(dict.fromkeys([*keys, *_methods(table, keys, named, account)]))
    keys = table.telling(keys, [] if options.sample else named)
    if are_results and size(groups := table.groups(keys)) < len(table):
        turn: Any = pd.Series(groups).groupby(groups).cumcount().to_numpy()
        labels = [str(number + 1) for number in range(size(turn))]
        keys = [*keys, len(table.names)]
        table = table.with_column("result", labels, turn, Meaning.REPLICATE)
    if not account.facts.format:
        _check_blank_keys(table, keys, account, is_long=taxa is not None)
    own = [column for column in keys if column < width]
    account.assign(table, own, Role.SAMPLE, "is named so" if options.sample else "names samples")
    account.state(sample=tuple(table.labels(own)))
    return table, keys


def _default_keys(table: Table, taxa: IntArray | None, account: Account) -> list[int]:
    """Site, date and replicate; or an identifier, if it tells all apart and no replicate does."""
    identifiers, sites, places, dates, periods, replicates = map(table.having, KEYS)
    where = sites[:1] or places[:1] or ([] if identifiers else _unheaded_key(table, taxa))
    # A second name for the site that splits it is a slip of the pen, so it is no key.
    finer = [c for c in (*sites, *places) if not words(table.names[c]).endswith("name")]
    keys = table.telling([*where, *(dates[:1] or periods), *replicates[:1]], finer)
    keys = table.telling(keys, [*periods, *replicates, *identifiers]) or identifiers[:1]
    for column in identifiers[: not replicates]:
        is_unique = len(table.key(column).values) == size(table.groups(keys))
        if is_unique and table.filled(column).all():
            return [column]
    order = [*sorted({*where, *finer}), *dates, *periods, *replicates, *identifiers]
    return sorted(keys, key=order.index)


def _unheaded_key(table: Table, taxa: IntArray | None) -> list[int]:
    """With no heading for the site, the finest of the unknown columns that could name it."""
    unknown = table.having(*UNKNOWN, Meaning.ROW_ID, Meaning.LABEL, Meaning.TRAIT, Meaning.AMOUNT)
    unknown = [c for c in unknown if table.filled(c).all()]
    if taxa is None:
        unknown = [c for c in unknown if table.is_text[c]] or unknown
    else:
        unknown = [c for c in unknown if len(table.key(c).values) < len(table)]
        unknown = [c for c in unknown if varies(table.key(c).rows, taxa + 1).any()]
        unknown = [c for c in unknown if table.is_text[c] or not _is_scattered(table, c)]
    files = [c for c in table.columns if table.names[c] == FILE]
    return sorted(unknown, key=lambda c: -len(table.key(c).values))[:1] or files


def _is_scattered(table: Table, column: int) -> bool:
    """Whether values change from row to row as counts do, rather than from block to block."""
    return bool(2 * np.count_nonzero(np.diff(table.key(column).rows)) >= len(table))


def _methods(table: Table, keys: list[int], named: list[int], account: Account) -> list[int]:
    """The columns that tell samples apart by method, after asking whether they may."""
    columns = table.having(Meaning.METHOD, Meaning.SURVEY)
    values = {column: list(filter(None, table.key(column).values)) for column in columns}
    mixed = [column for column in columns if len(values[column]) > 1]
    for column in (c for c in mixed if c not in (*keys, *named)):
        is_method, label = table.meanings[column] is Meaning.METHOD, table.label(column)
        if not (is_method and account.allows_methods):
            account.ask(
                f"{table.source}: {label} has several {'methods' if is_method else 'values'} "
                f"({listing(values[column])}), whose samples cannot be compared.",
                *(Remedy("where", {label: v}, f"Keep only {v}") for v in values[column][:8]),
                Remedy("sample", table.labels([*keys, *mixed]), "Read all, as separate samples"),
            )
    return mixed


def _check_blank_keys(table: Table, keys: list[int], account: Account, *, is_long: bool) -> None:
    """The first key is never blank. Another may be so for a whole sample, but not amid one."""
    for column in (c for c in keys if c == keys[0] or table.meanings[c] in KEYS):
        is_blank = ~table.filled(column)
        if table.meanings[column] in (Meaning.DATE, Meaning.PERIOD, Meaning.REPLICATE):
            index, texts = table.key(column)
            is_blank |= np.array([is_missing(t) or t[-1] == "!" for t in texts], dtype=bool)[index]
        if column != keys[0] and is_blank.any():
            groups, others = table.groups(keys), table.groups([c for c in keys if c != column])
            before, after = last_written(~is_blank), -1 - last_written(~is_blank[::-1])[::-1]
            is_amid = (groups[before] == groups[after]) & ~is_blank[before]
            is_stray = is_amid | (np.bincount(groups)[groups] == 1)
            is_blank &= is_long & is_stray & np.isin(others, others[~is_blank])
        if is_blank.any():
            cell = table.place(int(is_blank.argmax()), column)
            account.ask(f"{cell} is empty, so its sample is unknown. Fill it in.")


def _where_written(table: Table, column: int, groups: IntArray, first: IntArray) -> IntArray | None:
    """A row of each sample that has the column's value, if it has just one."""
    if len(first) == len(table):
        return first
    if table.meanings[column] in (Meaning.ROW_ID, *HARMLESS):
        top = table.take(slice(50))
        if len(top.take(groups[:50] == 0).key(column).values) > 2:
            return None  # without the work of comparing a million spellings
    index, is_filled = table.key(column).rows, table.filled(column)
    written, rows = first.copy(), np.flatnonzero(is_filled)[::-1]
    written[groups[rows]] = rows
    # A blank says nothing under a known heading, or below a value written once. Else it is a flag.
    is_silent = table.meanings[column] not in UNKNOWN or is_filled[first].sum() == len(rows)
    differs = (index != index[written][groups]) & (is_filled | (not is_silent))
    return None if differs.any() else written


def _explanation(table: Table, column: int, taxa: IntArray | None, account: Account) -> str:
    """Why a column may vary within a sample, or nothing."""
    meant, is_text, options = table.meanings[column], table.is_text[column], account.options
    if meant in HARMLESS:
        return "is a column of the format" if meant is Meaning.DECLARED else "describes single rows"
    if not table.names[column] and not is_text and table.body.column_numbers[column] == 1:
        return "is a data frame's index"
    if taxa is None or meant in (*KEYS, Meaning.METHOD) or table.names[column] == FILE:
        return "names each row" * (meant is Meaning.ROW_ID)
    codes = table.body.codes[:, column]
    has_digits = all(re.search(r"\d", text) for text in table.body.texts[codes[:50]])
    is_code = meant is Meaning.ROW_ID or (is_text and has_digits and len(table) > 3)
    is_code |= words(table.names[column]).endswith((" id", " code", " key")) and has_digits
    is_numbered = not is_text and (meant or len(table) > 3) and counts_up(table.body, column)
    if is_numbered or (is_code and np.bincount(codes).max() == 1):
        return "names each row"
    index, texts = table.key(column)
    if not varies(index, taxa + 1).any():
        # That is no accident if taxa come again and again, or if each has a value of its own.
        is_again = comes_again(taxa + 1)
        is_telling = is_again.sum() >= _MANY_REPEATS and len(np.unique(index[is_again])) > 1
        is_telling &= meant is not Meaning.GROUPING
        is_own = 2 < len(texts) == len(table) - is_again.sum() < len(table)
        if is_telling or is_own or account.names.share(texts) >= TELLING_SHARE:
            return _OF_TAXON
    is_chosen = options.count or options.layout == "individuals"
    is_measured = _is_scattered(table, column) or len(table) <= 2 * len(texts)
    is_other = meant in COUNTING and account.facts.count
    return "holds other numbers" if is_other or (is_chosen and is_measured and not is_text) else ""


def _ask_about(
    table: Table, column: int, keys: list[int], groups: IntArray, account: Account
) -> None:
    label, (index, texts) = table.label(column), table.key(column)
    row = int((differs := varies(index, groups)).argmax())
    values = [texts[n] or "(blank)" for n in dict.fromkeys(index[groups == groups[row]].tolist())]
    problem = (
        f"splits {counted(len({*groups[differs]}), 'sample')}, such as {table.name(row, keys)} into"
        f" {listing(values, 4)}"
    )
    separate = Remedy("sample", [*account.facts.sample, label], "It tells samples apart")
    remedies = [separate, leave_out([label])]
    counts = [c.heading for c in account.columns.values() if c.role is Role.COUNT]
    if (
        account.facts.layout == "long"
        and not table.is_text[column]
        and table.meanings[column] in (None, *COUNTING)
    ):
        problem = (
            "holds numbers beside the counts, and is not used"
            if _is_scattered(table, column)
            else problem
        )
        remedies.append(Remedy("count", ",".join([*counts, label]), "It has counts too"))
        remedies += [Remedy("count", label, "It has the counts")] * all(texts)
    elif label == FILE:  # no file has this column, so it cannot be ignored or selected on
        remedies = [separate]
    elif len(texts) < 4:
        remedies += [Remedy("where", {label: v}, f"Keep only {v or 'blanks'}") for v in texts]
    account.ask(f"{table.place(row, column)}: {label} {problem}.", *remedies)
