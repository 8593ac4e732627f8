"""Checks on arrays of abundances and sample sizes, with messages that give the position."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from pmastat.affinity.index import to_shares, totals
from pmastat.arrays import BoolArray, FloatArray, IntArray
from pmastat.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    Abundances: TypeAlias = FloatArray | csr_array

Position: TypeAlias = tuple[int, ...]
Name: TypeAlias = str | Callable[[Position], str]
"""An argument's name, or a function that names a position in it."""

MAX_SIZE = 10**9
MAX_COUNT = 2.0**53  # beyond this a float cannot tell one whole number from the next
MAX_ABUNDANCE = 1e290  # leaves room to add them up
WHOLE_TOLERANCE = 1e-14  # relative: a few roundings, never a typed decimal


def as_numbers(values: object, name: str) -> FloatArray:
    """The values as an array of floats. Masked entries become NaN."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {'text' if array.dtype.kind in 'US' else array.dtype}")
        if type(array) is not np.ndarray:
            array = np.ma.filled(array.astype(np.float64), np.nan)
        return np.asarray(array, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be numbers, in rows of equal length: {error}") from None


def as_abundances(values: ArrayLike, name: str) -> FloatArray:
    """Finite, non-negative values, with classes on the last axis and no empty sample."""
    array = as_numbers(values, name)
    check_abundances(array, name)
    check_not_empty(array, name)
    return array


def as_shares(values: ArrayLike, name: str) -> FloatArray:
    """Abundances on any scale, rescaled so that each sample sums to 1."""
    return to_shares(as_abundances(values, name))


def as_sizes(values: ArrayLike, name: str, largest: int = MAX_SIZE) -> IntArray:
    """Numbers of individuals, from 1 to `largest`."""
    if type(values) is int and 1 <= values <= largest:
        return np.array(values, dtype=np.int64)
    if isinstance(values, bool | str):
        raise InputError(f"must be a whole number, not {values!r}.", option=name)
    array = as_numbers(values, name)
    rounded = np.rint(array)
    wrong = ~((rounded >= 1) & (rounded <= largest))
    if not wrong.any():
        wrong = is_fraction(array)
    if wrong.any():
        rule = f"but must be a whole number from 1 to {largest:,}."
        if array.ndim:
            raise InputError(f"{_first(array, wrong, name)}, {rule}")
        raise InputError(f"{_first(array, wrong, '').lstrip()}, {rule}", option=name)
    return np.asarray(rounded, dtype=np.int64)


def as_size(value: ArrayLike, name: str, largest: int = MAX_SIZE) -> int:
    """A single whole number from 1 to `largest`."""
    size = as_sizes(value, name, largest)
    if size.ndim:
        raise InputError(f"must be a single number, but has shape {size.shape}.", option=name)
    return int(size)


def as_generator(rng: int | np.random.Generator | None) -> np.random.Generator:
    """A random generator from a seed."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        rule = "but must be a seed from 0 up or a Generator."
        raise InputError(f"is {rng!r}, {rule}", option="rng") from None


def check_abundances(values: Abundances, name: Name) -> None:
    """Refuse missing, negative and infinite values, in a dense or a sparse array."""
    if values.ndim == 0 or 0 in values.shape:
        raise InputError(
            f"{_locate(name, ())} must have a value for each class of at least one sample, "
            f"but its shape is {values.shape}."
        )
    stored = _stored(values)
    if stored.size and not (stored.min() >= 0 and stored.max() <= MAX_ABUNDANCE):
        found = _first(values, ~((stored >= 0) & (stored <= MAX_ABUNDANCE)), name)
        raise InputError(
            f"{found}. Abundances must be finite and not negative; write 0 for an absent class."
        )


def check_not_empty(values: Abundances, name: Name) -> None:
    """Refuse a sample in which every class is 0."""
    sizes = totals(values) if isinstance(values, np.ndarray) else values.sum(axis=1)
    if np.count_nonzero(sizes) < sizes.size:
        position = tuple(map(int, np.argwhere(sizes == 0)[0]))
        raise InputError(
            f"{_locate(name, position)} is all zeros. An empty sample has no profile: leave it out."
        )


def round_counts(values: Abundances, name: Name) -> FloatArray:
    """The stored values as whole numbers. Only floating-point error is rounded away."""
    stored = _stored(values)
    rounded = np.rint(stored)
    if np.count_nonzero(rounded != stored) and (wrong := is_fraction(stored)).any():
        raise InputError(
            f"{_first(values, wrong, name)}, not a whole number. Counting error depends on the "
            "number of individuals counted, which percentages and densities do not tell: "
            "give the raw counts."
        )
    if rounded.size and rounded.max() > MAX_COUNT:
        found = _first(values, rounded > MAX_COUNT, name)
        raise InputError(f"{found}, too large for a count of individuals.")
    return rounded


def is_fraction(values: FloatArray) -> BoolArray:
    """Where numbers are further from a whole one than rounding explains."""
    # Relative even near 0, so that densities in tiny units never pass for a row of zeros.
    return np.abs(values - values.round()) > np.minimum(WHOLE_TOLERANCE * np.abs(values), 1e-6)


def _stored(values: Abundances) -> FloatArray:
    return values if isinstance(values, np.ndarray) else values.data


def _first(values: Abundances, wrong: BoolArray, name: Name) -> str:
    """'counts[3, 1] is -2', for the first of the stored values that is wrong."""
    index = int(np.argmax(wrong))
    value = float(_stored(values).flat[index])
    if isinstance(values, np.ndarray):
        position = tuple(map(int, np.unravel_index(index, values.shape)))
    else:
        position = tuple(int(axis[index]) for axis in values.tocoo().coords)
    shown = "missing (NaN)" if np.isnan(value) else repr(value).removesuffix(".0")
    return f"{_locate(name, position)} is {shown}"


def _locate(name: Name, position: Position) -> str:
    if callable(name):
        return name(position)
    return f"{name}{list(position)}" if position else name
