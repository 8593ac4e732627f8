"""What mappings, Series and polars columns mean as observations."""

import re
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from pmastat.distributions.columns import is_categorical
from pmastat.errors import InputError, Placeholder, Remedy
from pmastat.pairing import matching_rows
from pmastat.tables.categories import open_class_start
from pmastat.text import fold, listing

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_NAMES_OF_FREQUENCIES = frozenset(["count", "proportion", "size", "n", "frequency", "freq"])
_NAME_OF_ROWS = re.compile(r"(.* )?(id|index|row|date|year|sample|site|plot|quadrat|no|number)")
SHORT = 60  # a nameless Series with gaps in its index is a filtered column if it is longer


def unpacked(observations: Any, frequencies: Any) -> tuple[Any, Any]:
    """The observations and their frequencies, in the same order."""
    if isinstance(observations, Mapping):
        if frequencies is not None:
            raise InputError("A mapping holds its own frequencies: give no others.")
        return list(observations), list(observations.values())
    if hasattr(observations, "iloc") and observations.shape[1:] == (1,):
        observations = observations.iloc[:, 0].rename(observations.columns[0] or None)
    if _is_series(observations) and frequencies is None and _may_be_frequencies(observations):
        raise InputError(
            "observations is a Series that may be a table of frequencies, as value_counts() and "
            "groupby().size() give. If its index holds the values, give its .to_dict(); if each "
            "entry is an observation, its .to_numpy()."
        )
    return observations, in_order_of(observations, frequencies, "frequencies")


def in_order_of(observations: Any, amounts: Any, name: str) -> Any:
    """A number for each observation: paired by label if both have labels, else as they are."""
    if isinstance(observations, Mapping) and (isinstance(amounts, Mapping) or _is_series(amounts)):
        if missing := [value for value in observations if value not in amounts]:
            raise InputError(f"{name} has no entry for {listing(missing)}.")
        return [amounts[value] for value in observations]
    if _is_series(observations) and _is_series(amounts):
        return amounts.iloc[
            matching_rows(observations.index, amounts.index, f"observations and {name}")
        ]
    if (
        _is_series(amounts)
        and not hasattr(observations, "iloc")
        and _is_about(amounts, observations)
    ):
        return amounts.loc[list(observations)]
    return amounts


def without_open_class(observations: Any, support: Any) -> tuple[Any, float | None]:
    """Numbers and a last class such as "5+" as numbers alone, and where that class begins."""
    kind = getattr(getattr(observations, "dtype", None), "kind", "O")
    if kind not in "OUT" or is_categorical(getattr(observations, "array", observations)):
        return observations, None
    try:
        distinct = set(observations) if isinstance(observations, Collection) else set()
    except TypeError:  # `tally` says what is wrong
        return observations, None
    if not any(isinstance(each, str) for each in distinct):
        return observations, None
    texts = {each: str(each).strip() for each in distinct}
    numbers = {each: float(text) for each, text in texts.items() if _NUMBER.fullmatch(text)}
    others = sorted(distinct - numbers.keys(), key=str)
    if not others or (
        isinstance(support, Collection) and len(support) > 2 and others[0] in support
    ):
        return observations, None
    start, *more = {open_class_start(texts[each]) for each in others}
    if start is None or more:
        if support is None and not all(isinstance(each, str) for each in numbers):
            raise InputError(
                f"observations has numbers, but also {listing(list(map(repr, others)))}. Correct "
                "that; only a last class, such as '5+', may be text.",
                Remedy("support", Placeholder("LABELS"), "They are all labels; list them"),
            )
        return observations, None
    if within := [each for each, number in numbers.items() if number >= start]:
        raise InputError(f"observations has the class {others[0]}, but also {listing(within)}.")
    return np.array([numbers.get(each, start) for each in observations]), start


def _is_series(values: object) -> bool:
    return hasattr(values, "iloc") and getattr(values, "ndim", 0) == 1


def _is_about(series: Any, observations: Any) -> bool:
    """Whether the observations are the labels of a Series, and these are no row numbers."""
    index = series.index
    is_table = _may_be_frequencies(series) and isinstance(observations, Collection)
    return (
        is_table and len(observations) == len(index) and bool(index.isin(list(observations)).all())
    )


def _may_be_frequencies(series: Any) -> bool:
    """Whether a Series of counts or shares has an index that could hold the values counted."""
    index = series.index
    if series.dtype.kind not in "iuf" or not index.is_unique or not len(index) or series.min() < 0:
        return False
    name = None if series.name is None else fold(str(series.name))
    is_numbered = index.dtype.kind in "iu"
    if index.name is not None or index.nlevels > 1:
        names_rows = _NAME_OF_ROWS.fullmatch(fold(str(index.name)))
        is_sorted_by_value = index.dtype.kind in "iuf" and index.is_monotonic_increasing
        is_classes = type(index).__name__ in ("CategoricalIndex", "IntervalIndex")
        could_be_values = (is_sorted_by_value or is_classes) and not names_rows
        return name is None or name in _NAMES_OF_FREQUENCIES or could_be_values
    # Rows numbered by default have a RangeIndex. Counted values do not, even if they are 0, 1, 2.
    if type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1):
        return False
    if name is None:
        is_filtered = is_numbered and index.is_monotonic_increasing and len(index) > SHORT
        return series.dtype.kind != "f" and not is_filtered
    # Only a 0 tells a filtered column called count from value_counts(), in any order.
    could_be_counted = not is_numbered or series.is_monotonic_decreasing or series.min() > 0
    return name in _NAMES_OF_FREQUENCIES and bool(could_be_counted)
