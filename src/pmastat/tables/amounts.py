"""Telling counts from percentages and densities, and finding the number counted."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from pmastat.affinity.validation import WHOLE_TOLERANCE
from pmastat.arrays import BoolArray, FloatArray
from pmastat.tables.request import Values

_ROUNDING = 0.03  # how far the sum of rounded percentages may be from the whole
_FEW = 0.25  # up to this share of samples, fractions are exceptions in a table of counts


@dataclass(frozen=True)
class Amounts:
    """What a table's values are.

    Attributes:
        counts: The values, with floating-point error rounded away from counts.
        totals: Their sum in each sample.
        is_whole: Whether all of a sample's values are whole numbers.
        is_count: Whether they are numbers of individuals.
        kind: What most samples hold.
    """

    counts: csr_array
    totals: FloatArray
    is_whole: BoolArray
    is_count: BoolArray
    kind: Values


def classify(values: csr_array, stated: str | None) -> Amounts:
    """Whole numbers are counts, whatever they add up to, unless stated or the rest are not."""
    rounded = values.data.round()
    is_fraction = np.abs(values.data - rounded) > WHOLE_TOLERANCE * np.maximum(rounded, 1e-300)
    data = np.where(is_fraction, values.data, rounded)
    counts = csr_array((data, values.indices, values.indptr), shape=values.shape)
    totals = np.asarray(counts.sum(axis=1), dtype=np.float64)
    is_whole = np.diff(np.append(0, np.cumsum(is_fraction))[values.indptr]) == 0

    is_empty = totals == 0
    if stated:
        kind = Values(stated)
        is_count = np.full(len(totals), kind is Values.COUNTS)
    elif np.count_nonzero(~is_whole) <= _FEW * np.count_nonzero(~is_empty):
        kind, is_count = Values.COUNTS, is_whole
    elif scale_of(totals[~is_whole]) is Values.PERCENTAGES:
        kind, is_count = Values.PERCENTAGES, is_whole & ~_are_shares(totals)
    else:
        kind, is_count = Values.DENSITIES, is_empty
    return Amounts(counts, totals, is_whole, is_count | is_empty, kind)


def scale_of(totals: FloatArray) -> Values:
    """What values that are not counts must be, given their sums."""
    are_shares = _are_shares(totals[totals > 0])
    return Values.PERCENTAGES if 2 * are_shares.sum() >= len(are_shares) else Values.DENSITIES


def _are_shares(totals: FloatArray) -> BoolArray:
    return np.isclose(totals, 100, rtol=_ROUNDING) | np.isclose(totals, 1, rtol=_ROUNDING)
