import pickle
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

from pmastat import InputError, pma, smooth
from pmastat.distributions import tally

OBSERVATIONS = [0, 1, 1, 2, 2, 2, 3, 3, 5, 8]
FIXED = {"method": "plain", "bandwidth": 1, "arm": 1}
DAMAGE = pd.Categorical(["none"] * 6 + ["light"] * 2, ["none", "light", "heavy", "dead"], True)


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        tuple,
        iter,
        Counter,
        pd.Series,
        pl.Series,
        pd.DataFrame,
        lambda values: np.array(values, dtype=np.uint8),
        lambda values: np.array(values, dtype=object),
        lambda values: np.array(values) * 0.1 * 10,
        lambda values: pd.Series(values, dtype="Int64"),
    ],
)
def test_every_container_gives_the_same_result(convert):
    expected = smooth(OBSERVATIONS).probabilities
    np.testing.assert_array_equal(smooth(convert(OBSERVATIONS)).probabilities, expected)


def test_a_table_may_be_unsorted_repeat_values_and_hold_zeros():
    result = smooth([8, 2, 0, 1, 3, 5, 2, 10**9], frequencies=[1, 2, 1, 2, 2, 1, 1, 0])
    np.testing.assert_array_equal(result.probabilities, smooth(OBSERVATIONS).probabilities)


def test_counting_in_chunks(monkeypatch):
    monkeypatch.setattr(tally, "CHUNK", 50)
    values = np.random.default_rng(0).integers(-3, 4, 1001)
    result = smooth(values, support=(-3, 3))
    np.testing.assert_array_equal(result.frequencies, np.bincount(values + 3))
    with pytest.raises(InputError, match=r"observations\[1001\] is 0.5"):
        smooth([*values, 0.5])


@pytest.mark.parametrize("shift", [-1000, 10**12])
def test_a_symmetric_kernel_moves_with_the_data(shift):
    here, there = (smooth(np.array(OBSERVATIONS) + s, method="jln") for s in (100, shift))
    np.testing.assert_array_equal(here.support - 100, there.support - shift)
    np.testing.assert_allclose(here.probabilities, there.probabilities)
    assert there.variance() == pytest.approx(here.variance())


def test_counts_get_no_mass_below_zero_and_some_beyond_the_largest():
    result = smooth(OBSERVATIONS)
    assert result.support[0] == 0
    assert result.pmf(9) > 0
    assert smooth(OBSERVATIONS, support=(-np.inf, None)).pmf(-1) > 0


@pytest.mark.parametrize("support", [(0, 30), [0, 30], range(31), np.arange(31)])
def test_a_stated_support_is_the_result_s(support):
    result = smooth(OBSERVATIONS, support=support)
    assert result.support.tolist() == list(range(31))
    assert len(result.standard_errors) == 31


def test_a_support_with_gaps_is_ordered_categories():
    result = smooth([5, 5, 20], support=[0, 5, 20, 100], **FIXED)
    np.testing.assert_allclose(
        result.probabilities, smooth([1, 1, 2], support=(0, 3), **FIXED).probabilities
    )
    assert result.mean() == pytest.approx(result.probabilities @ [0, 5, 20, 100])


def test_labels_use_the_dirac_kernel_on_every_listed_category():
    result = smooth(list("aaab"), support=list("cab"), method="plain", bandwidth=0.2)
    assert (result.kernel, result.support.tolist()) == ("dirac", ["c", "a", "b"])
    np.testing.assert_allclose(result.probabilities, [0.1, 0.625, 0.275])
    assert smooth(DAMAGE.as_unordered()).kernel == "dirac"
    assert smooth(["only"]).probabilities.tolist() == [1]


def test_ordered_categories_use_their_order():
    result = smooth(pd.Series(DAMAGE), **FIXED)
    assert result.support.tolist() == ["none", "light", "heavy", "dead"]
    assert result.pmf("heavy") > result.pmf("dead") == 0
    assert (result.ppf(0.99), result.cdf("heavy")) == ("heavy", 1)
    listed = smooth(list(DAMAGE), support=DAMAGE.categories, kernel="triangular", **FIXED)
    np.testing.assert_array_equal(listed.probabilities, result.probabilities)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_classes_start_at_multiples_of_their_width(dtype):
    result = smooth(np.array([0.3, 0.39, 0.6, 0.7, -0.3, -0.21], dtype), bin_width=0.1)
    seen = result.frequencies > 0
    assert result.support[seen].tolist() == [-0.3, 0.3, 0.6, 0.7]
    assert result.frequencies[seen].tolist() == [2, 2, 1, 1]
    assert result.pmf(0.35) == result.pmf(0.3)


def test_the_mean_of_classes_is_not_half_a_class_low():
    lengths = np.random.default_rng(0).normal(100, 15, 5000)
    for values in lengths, lengths.round():
        assert smooth(values, bin_width=10).mean() == pytest.approx(values.mean(), abs=0.1)


def test_distribution_functions_agree_with_scipy():
    result = smooth(OBSERVATIONS)
    peer, x, q = result.to_scipy(), np.arange(-2, 20, 0.5), np.linspace(0.01, 0.99, 30)
    np.testing.assert_allclose(result.pmf(x), peer.pmf(x))
    np.testing.assert_allclose(result.cdf(x), peer.cdf(x))
    np.testing.assert_array_equal(result.ppf(q), peer.ppf(q))
    assert (result.mean(), result.variance()) == pytest.approx((peer.mean(), peer.var()))
    np.testing.assert_array_equal(result.ppf(result.cdf([0, 3, 8])), [0, 3, 8])
    np.testing.assert_array_equal(result.cdf([-np.inf, np.inf, np.nan]), [0, 1, np.nan])
    np.testing.assert_array_equal(result.pmf([np.inf, np.nan]), [0, np.nan])


def test_random_values_follow_the_estimate_and_the_seed():
    result = smooth([3, 3, 4], support=(0, 9), **FIXED)
    drawn = result.rvs(40_000, rng=1)
    np.testing.assert_allclose(
        np.bincount(drawn, minlength=10) / 40_000, result.probabilities, atol=0.01
    )
    assert result.rvs(rng=1) == drawn[0]
    assert result.ppf([0, 1]).tolist() == [2, 5]


def test_frame_repr_and_pickling():
    result = pickle.loads(pickle.dumps(smooth([1, 2, 2, 3], **FIXED)))
    frame = result.to_frame()
    assert frame.columns.tolist() == [
        "value",
        "count",
        "raw",
        "probability",
        "standard_error",
        "low",
        "high",
    ]
    assert frame["raw"].tolist() == [0, 0.25, 0.5, 0.25, 0]
    assert repr(result) == (
        "SmoothedPMF(4 observations on 0 to 4: plain triangular kernel, bandwidth 1, arm 1)"
    )
    assert pickle.loads(pickle.dumps(smooth(OBSERVATIONS))).standard_errors.all()


@pytest.mark.parametrize("bin_width", [None, 5, 0.1])
def test_pma_lines_two_results_up_by_value(bin_width):
    rng = np.random.default_rng(0)
    unit = bin_width or 1
    first, second = (
        smooth(unit * rng.poisson(mean, 200), bin_width=bin_width) for mean in (30, 45)
    )
    x = unit * np.arange(200)
    expected = np.minimum(first.pmf(x), second.pmf(x)).sum()
    assert first.support[-1] != second.support[-1]
    assert pma(first, reference=second) == pytest.approx(expected)
    assert pma(first, model=second) == pytest.approx(expected)


def test_pma_of_distant_results_is_zero_and_of_unlike_classes_is_refused():
    assert pma(smooth([1, 2]), reference=smooth([900, 901])) == 0
    with pytest.raises(InputError, match="same bin_width"):
        pma(smooth([10, 20], bin_width=5), reference=smooth([10, 20], bin_width=10))


def test_smoothing_first_brings_the_pma_of_equal_distributions_nearer_to_one():
    first, second = np.random.default_rng(0).normal(100, 10, (2, 100)).round()
    assert pma(Counter(first), reference=Counter(second)) < 0.8
    assert pma(smooth(first), reference=smooth(second)) > 0.88


@pytest.mark.parametrize(
    ("observations", "options", "message"),
    [
        ([], {}, "one column"),
        ([[1, 2], [3, 4]], {}, "one column"),
        ([[1], [3, 4]], {}, "one column"),
        ([1, 2.5], {}, r"observations\[1\] is 2.5.*\n.*bin_width"),
        ([1e14 + 0.5], {}, "whole numbers"),
        ([1, np.nan], {}, r"observations\[1\] is nan. Leave out missing"),
        ([1, np.inf], {"bin_width": 1}, "is inf"),
        ([1, None], {}, r"observations\[1\] is (None|nan)"),
        (["a", np.nan], {}, r"observations\[1\] is nan"),
        (pd.Categorical(["a", None]), {}, r"observations\[1\] is nan"),
        (np.ma.array([1, 2], mask=[0, 1]), {}, "Leave out missing"),
        (np.array(["2020-01-01"], "datetime64[D]"), {}, "numbers or labels"),
        ([1, 2], {"frequencies": [1]}, "one for each"),
        ([1, 2], {"frequencies": [1, -1]}, r"frequencies\[1\] is -1"),
        ([1, 2], {"frequencies": [0.4, 0.6]}, r"frequencies\[0\] is 0.4"),
        ([1, 2], {"frequencies": [0, 0]}, "Every frequency is 0"),
        ({1: 2}, {"frequencies": [1]}, "its own frequencies"),
        ([1, 9], {"support": (0, 5)}, "from 1 to 9, outside the support from 0 to 5"),
        ([1, 9], {"support": [1, 3, 5]}, "lacks 9"),
        ([1], {"support": 5}, "two bounds"),
        ([1], {"support": ("a", "b")}, "must be numbers"),
        (["a"], {"support": ["a", "a"]}, "more than once"),
        ([0, 1_000_001], {}, "more than 1,000,000 classes"),
        ([0, 1], {"support": range(10**12)}, "more than 1,000,000 classes"),
        ([0, 1], {"bin_width": 1e-9}, "wider classes: bin_width"),
        ([2**62, 2**62 + 1], {}, "too large"),
        ([1], {"bin_width": 0}, "positive"),
        (["a"], {"bin_width": 1}, "needs numbers"),
        ([1], {"method": "best"}, "one of auto, plain, ts, jln"),
        ([1], {"kernel": "cmp"}, "method='jln'"),
        ([1], {"bandwidth": 1}, "method='jln'"),
        ([1], {"normalize": False}, "method='jln'"),
        ([1], {"method": "ts"}, "two observations"),
        ([1, 2], {"method": "ts", "kernel": "gauss"}, "one of dirac, triangular"),
        ([1, 2], {"method": "ts", "c": 1}, "between 0 and 1"),
        ([1, 2], {"method": "ts", "arm": 1.5}, "whole number"),
        ([1, 2], {"method": "ts", "arm": 2, "kernel": "cmp"}, "arm is for the triangular"),
        ([1, 2], {"method": "jln", "bandwidth": 0}, "positive number"),
        ([1, 2], {"method": "jln", "bandwidth": np.nan}, "positive number"),
        ([1, 2], {"method": "jln", "bandwidth": 1, "kernel": "li-racine"}, "below 1"),
        ([1, 2], {"method": "ts", "bandwidth": 0.6, "kernel": "dirac"}, "at most 0.5, as TS"),
        ([0, 0], {"method": "plain", "bandwidth": 1, "kernel": "binomial"}, "no weight"),
        ([-1, 2], {"method": "plain", "kernel": "binomial"}, "negative values"),
        (["a", "b"], {"method": "plain", "kernel": "triangular"}, "have an order"),
    ],
)
def test_bad_input_is_named(observations, options, message):
    with pytest.raises(InputError, match=message):
        smooth(observations, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: smooth(["a", "b"]).cdf("a"), "needs an order"),
        (lambda: smooth(["a", "b"]).mean(), "needs numbers"),
        (lambda: smooth(DAMAGE).cdf("unknown"), "values of the support"),
        (lambda: smooth([1, 2]).ppf(1.5), "from 0 to 1"),
    ],
)
def test_questions_without_an_answer(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_arrays_need_nothing_but_numpy():
    code = (
        "import sys, pmastat; pmastat.smooth([1, 2, 2, 5]).standard_errors;"
        "print({'pandas', 'scipy', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("values", [list("aaaabbc"), OBSERVATIONS])
def test_value_counts_are_not_taken_for_observations(values):
    counts = pd.Series(values).value_counts()
    with pytest.raises(InputError, match="to_dict"):
        smooth(counts)
    assert smooth(counts.to_dict()).n == len(values)


def test_a_column_named_count_holds_observations_unless_it_could_be_counted_values():
    column = pd.Series(OBSERVATIONS, name="count")
    assert smooth(column).n == 10
    assert smooth(column[column < 8]).n == 9
    values = pd.Series(OBSERVATIONS)
    for table in (
        values.value_counts().sort_index(),
        values.value_counts(sort=False),
        pd.Series([0, 1, 1, 2]).value_counts().sort_index(),
        column[column > 0],
    ):
        with pytest.raises(InputError, match=r"to_dict.*to_numpy"):
            smooth(table)


def test_two_series_are_paired_by_label():
    values = pd.Series({"a": 1, "b": 2, "c": 3})
    result = smooth(values, frequencies=pd.Series({"c": 90, "b": 5, "a": 1}), support=(1, 3))
    assert result.frequencies.tolist() == [1, 5, 90]


def test_a_polars_enum_keeps_its_order():
    result = smooth(pl.Series(["lo", "hi", "hi"], dtype=pl.Enum(["lo", "mid", "hi"])))
    assert (result.support.tolist(), result.is_ordered) == (["lo", "mid", "hi"], True)


def test_a_table_of_frequencies_is_known_without_names_or_as_a_frame():
    eggs = pd.Series([0, 1, 1, 2, 2, 2, 3], name="eggs")
    for table in eggs.groupby(eggs.to_numpy()).size().rename(None), eggs.value_counts().to_frame():
        with pytest.raises(InputError, match="may be a table of frequencies"):
            smooth(table)
    assert smooth(eggs.rename(None)).n == smooth(eggs.to_frame()).n == 7
