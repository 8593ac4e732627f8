"""Which column holds the observations, and which their frequencies."""

import re
import shlex

import numpy as np

from pmastat.errors import InputError
from pmastat.tables.cells import Table
from pmastat.tables.contents import rough_values
from pmastat.tables.headings import KEY_ROLES, Role, role
from pmastat.text import fold, listing

NO_COUNTS = "none"
_FREQUENCY = re.compile(r"n|f|number|(n|no\.?|number) of (fish|cases|observations|samples|plots)")
_LEAST_CLASSES = 3
_NAMING_ROLES = (*KEY_ROLES, Role.ROW_ID, Role.COMMENT)


def choose_columns(
    table: Table, column: str | None, count: str | None, settled: set[int]
) -> tuple[int, int | None]:
    """The column of values and that of their frequencies, if there is one."""
    value = None if column is None else table.column(column, "--column")
    free = [c for c in range(len(table.names)) if c not in settled and c != value]
    free = [c for c in free if role(table.names[c]) is not Role.PERCENTAGE or len(free) == 1]
    if count is not None:
        counts = None if fold(count) == NO_COUNTS else table.column(count, "--count")
        if value is not None and value == counts:
            raise InputError("--column and --count name the same column. Leave --count out.")
        return _only_value(table, free, counts) if value is None else value, counts

    likely = [c for c in free if _may_hold_frequencies(table, c)]
    if not likely and value is not None and (unnamed := _unnamed_frequencies(table, value, free)):
        raise _ask_for_count(table, value, unnamed[0])
    if not likely:
        return _only_value(table, free, None) if value is None else value, None
    others = [c for c in free if c not in likely]
    if value is None:
        if len(likely) == 1 and all(_names_rows(table, c) for c in others):
            return likely[0], None  # such as the count on each plot
        value = _only_value(table, others or free, None)
    heading = table.names[value]
    is_pair = set(others) <= {value} and role(heading) is not Role.PERIOD
    if len(likely) == 1 and (
        is_pair or fold(heading) == "value" or role(heading) is Role.MEASUREMENT
    ):
        return value, likely[0]
    raise _ask_for_count(table, value, likely[0])


def _ask_for_count(table: Table, value: int, counts: int) -> InputError:
    name = table.label(counts)
    return InputError(
        f"{table.source}: {name} may say how often each {table.label(value)} occurred. If so, give "
        f"--count {shlex.quote(name)}; if each row is one observation, give --column and "
        f"--count {NO_COUNTS}."
    )


def _unnamed_frequencies(table: Table, value: int, free: list[int]) -> list[int]:
    """Columns of whole numbers beside values that are listed once each, in order."""
    others = [c for c in free if role(table.names[c]) is None and table.is_numeric(c)]
    if not others or len(table) < _LEAST_CLASSES:
        return []
    values = rough_values(table.body.take_columns([value, *others]))
    steps = np.diff(values[values.any(axis=1), 0])
    if not ((steps > 0).all() or (steps < 0).all()):
        return []
    return [c for c, cells in zip(others, values.T[1:], strict=True) if not (cells % 1).any()]


def _may_hold_frequencies(table: Table, column: int) -> bool:
    heading = table.names[column]
    is_named = role(heading) is Role.COUNT or bool(_FREQUENCY.fullmatch(fold(heading)))
    return is_named and table.is_numeric(column)


def _names_rows(table: Table, column: int) -> bool:
    meaning = role(table.names[column])
    return meaning in _NAMING_ROLES and meaning is not Role.PERIOD


def _only_value(table: Table, free: list[int], counts: int | None) -> int:
    """The one column that can hold the values: the only one, or the only one of numbers."""
    free = [c for c in free if c != counts]
    unnaming = [c for c in free if role(table.names[c]) not in _NAMING_ROLES]
    for columns in (free, unnaming, [c for c in unnaming if table.is_numeric(c)]):
        if len(columns) == 1:
            return columns[0]
    names = listing([table.label(c) for c in range(len(table.names))], 30)
    raise InputError(
        f"{table.source}: say which column to smooth with --column, and name a column of "
        f"frequencies with --count. The columns are: {names}."
    )
