import numpy as np
import pytest

from pmastat import InputError
from pmastat.affinity.validation import as_abundances, as_shares, as_size, as_sizes, round_counts


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([[1, 2], [3, -4]], r"x\[1, 1\] is -4\. "),
        ([1, np.nan], r"x\[1\] is missing"),
        ([1, None], r"x\[1\] is missing"),
        (np.ma.array([1, 2], mask=[True, False]), r"x\[0\] is missing"),
        ([np.inf, 1], r"x\[0\] is inf"),
        ([1e308, 1e308], r"x\[0\] is 1e\+308"),
        ([0, 0], "x is all zeros"),
        ([[1, 0], [0, 0]], r"x\[1\] is all zeros"),
        ([], "a value for each class"),
        (5, "a value for each class"),
        ([[1, 2], [3]], "rows of equal length"),
        (["1", "2"], "holds text"),
        ([1j, 2], "must be numbers"),
    ],
)
def test_bad_abundances_are_named(values, message):
    with pytest.raises(InputError, match=message):
        as_abundances(values, "x")


def test_only_floating_point_error_is_rounded_away():
    nearly_whole = np.array([2.9999999999999996, 0.07 * 100, 3e9])
    assert round_counts(nearly_whole, "x").tolist() == [3, 7, 3e9]


@pytest.mark.parametrize("value", [2.9999, 1e-20, 3e9 + 0.5])
def test_fractions_are_not_counts(value):
    with pytest.raises(InputError, match=r"x\[1\] is .*not a whole number.*percentages"):
        round_counts(np.array([1, value]), "x")


def test_counts_too_large_to_be_exact_are_refused():
    with pytest.raises(InputError, match="too large"):
        round_counts(np.array([1, 1e17]), "x")


def test_narrow_integers_do_not_overflow():
    assert as_shares(np.full(4, 2 * 10**9, dtype=np.int32), "x").tolist() == [0.25] * 4


@pytest.mark.parametrize("size", [0, -1, 2.5, np.nan, np.inf, 10**9 + 1, 10**30])
def test_bad_sizes_are_refused(size):
    with pytest.raises(InputError, match=r"n is .*from 1 to 1,000,000,000"):
        as_sizes(size, "n")


def test_sizes_may_be_whole_floats():
    assert as_sizes([1e9, 2.9999999999999996], "n").tolist() == [10**9, 3]
    with pytest.raises(InputError, match="single number"):
        as_size([1, 2], "n")
