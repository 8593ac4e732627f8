"""What mappings, Series and polars columns mean as observations."""

from collections.abc import Mapping
from typing import Any

from pmastat.api.alignment import matching_rows
from pmastat.arrays import enum_categories
from pmastat.errors import InputError


def unpacked(observations: Any, frequencies: Any) -> tuple[Any, Any]:
    """The observations and their frequencies, in the same order."""
    if isinstance(observations, Mapping):
        if frequencies is not None:
            raise InputError("A mapping holds its own frequencies: leave frequencies= out.")
        return list(observations), list(observations.values())
    if (names := enum_categories(observations)) is not None:
        import pandas as pd

        return pd.Categorical(observations.to_list(), names, ordered=True), frequencies
    if _is_series(observations) and _is_series(frequencies):
        rows = matching_rows(observations.index, frequencies.index, "observations and frequencies")
        return observations, frequencies.iloc[rows]
    if _is_series(observations) and frequencies is None and _may_be_value_counts(observations):
        raise InputError(
            "observations looks like the result of value_counts(). If it is a table of "
            "frequencies, give its .to_dict(); if each entry is an observation, its .to_numpy()."
        )
    return observations, frequencies


def _is_series(values: object) -> bool:
    return hasattr(values, "iloc") and getattr(values, "ndim", 0) == 1


def _may_be_value_counts(series: Any) -> bool:
    """Its name is count, and its index is more than the row numbers of a column of that name."""
    index = series.index
    if series.name != "count" or not index.is_unique:
        return False
    is_ranked = series.is_monotonic_decreasing and type(index).__name__ != "RangeIndex"
    return bool(index.name is not None or index.dtype.kind not in "iu" or is_ranked)
