"""What a smoothed distribution says beyond its estimate, and the kinds of values that it takes."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pmastat import InputError, estimate, jones_linton_nielsen, pma, pma_test, smooth, terrell_scott
from pmastat.distributions.overlap import two_samples

EGGS = [1] * 3 + [2] * 11 + [3] * 24 + [4] * 17 + [5] * 6 + [7]
AGES = {0: 31, 1: 44, 2: 27, 3: 12, 4: 6, "5+": 14}
NESTS = pd.DataFrame({"eggs": EGGS, "id": range(100, 162)})


@given(
    st.lists(st.integers(-30, 300), min_size=1, max_size=8),
    st.sampled_from([None, (-np.inf, None), (-900, 4000)]),
)
def test_the_functions_agree_within_and_beyond_the_table(values, support):
    result = smooth([*values, values[0] + 1], support=support)
    x = np.arange(result.support[0] - 3000, result.support[-1] + 3000)
    low, high = support or (0 if min(values) >= 0 else -np.inf, None)
    pmf, cdf, sf = result.pmf(x), result.cdf(x), result.sf(x)
    np.testing.assert_array_equal(pmf > 0, (x >= low) & (x <= (high or np.inf)))
    np.testing.assert_allclose(np.exp(result.logpmf(x)), pmf, rtol=1e-12)
    np.testing.assert_allclose(cdf + sf, 1, atol=1e-12)
    assert cdf[0] + pmf[1:].sum() + sf[-1] == pytest.approx(1, abs=1e-12)
    # Each keeps its digits in its own tail.
    upper = x[1:] > result.median()
    np.testing.assert_allclose(np.where(upper, -np.diff(sf), np.diff(cdf)), pmf[1:], rtol=1e-5)


def test_far_values_are_unlikely_but_possible():
    result = smooth(EGGS)
    assert 0 < result.pmf(10**9) < result.sf(10**9) < 1e-30
    assert (result.pmf(-1), result.logpmf(-1), result.sf(-1)) == (0, -np.inf, 1)
    assert result.ppf([0, 1]).tolist() == [0, np.inf]
    far = result.ppf(1 - 1e-12)
    assert far > result.support[-1]
    assert result.sf(far) <= 1.001e-12 < result.sf(far - 1)
    shifted = smooth(np.array(EGGS) + 500)
    assert shifted.ppf(0) == 0
    assert shifted.ppf(shifted.cdf(400) * 0.999) == 400


def test_the_habits_of_scipy():
    result = smooth(EGGS, support=(0, 12))
    peer, x = result.to_scipy(), np.arange(-1, 14, 0.5)
    for name in "sf", "logpmf":
        np.testing.assert_allclose(getattr(result, name)(x), getattr(peer, name)(x), atol=1e-12)
    for name in "var", "std", "median":
        assert getattr(result, name)() == pytest.approx(getattr(peer, name)())
    assert result.interval(0.9) == peer.interval(0.9)


@pytest.mark.parametrize("labels", ["aab", "aaaaaaaaaaaa", "a"])
@pytest.mark.parametrize("support", ["abc", "abcdefg"])
def test_a_listed_label_is_possible(labels, support):
    result = smooth(list(labels), support=list(support))
    assert result.probabilities.min() > 0
    assert result.standard_errors.min() > 0
    assert result.probabilities.argmax() == 0 or len(labels) == 1


def test_limits_widen_with_their_level_and_know_the_bounds():
    result = smooth(EGGS)
    narrow, wide = result.confidence_interval(0.5), result.confidence_interval(0.99)
    assert ((wide.low <= narrow.low) & (narrow.high < wide.high)).all()
    assert result.cdf_interval(-1) == (0, 0)
    low, high = result.cdf_interval(500)
    assert (low, high) == (pytest.approx(stats.beta.ppf(0.025, 62, 1), abs=0.01), 1)
    assert result.ppf_interval(0.5) == (3, 4)
    assert result.ppf_interval(0.999).high == np.inf
    assert smooth(EGGS, support=(0, 9)).ppf_interval(0.999).high == 9
    assert terrell_scott(EGGS).ppf_interval(0.999).high == np.inf
    with pytest.raises(InputError, match="confidence_level is 95"):
        result.confidence_interval(95)


def test_the_corrections_by_name():
    assert repr(terrell_scott(EGGS, c=0.3)) == repr(smooth(EGGS, method="ts", c=0.3))
    assert repr(jones_linton_nielsen(EGGS, arm=2)) == repr(smooth(EGGS, method="jln", arm=2))


@pytest.mark.parametrize(
    "table",
    [
        NESTS.groupby("eggs").size(),
        NESTS.groupby("eggs")["id"].count(),
        NESTS["eggs"].value_counts(normalize=True),
        NESTS["eggs"].value_counts().sort_index().rename("nests"),
        NESTS.groupby(pd.cut(NESTS["eggs"], 3))["id"].count(),
        pd.Series(Counter(EGGS)),
        pd.Series({"a": 3, "b": 4}),
    ],
)
def test_frequencies_are_not_taken_for_observations(table):
    with pytest.raises(InputError, match="to_dict"):
        smooth(table)


@pytest.mark.parametrize(
    "column",
    [
        NESTS.set_index("id")["eggs"],
        NESTS.sample(frac=1, random_state=0)["eggs"],
        pd.Series([0, *EGGS])[1:],
    ],
)
def test_a_column_with_an_index_holds_observations(column):
    assert smooth(column).mean() == smooth(EGGS).mean()


def test_a_series_of_frequencies_is_paired_with_its_values():
    result = smooth([1, 2, 3, 4, 5, 7], frequencies=NESTS["eggs"].value_counts())
    assert result.mean() == smooth(EGGS).mean()


@pytest.mark.parametrize("method", ["auto", "jln"])
def test_an_open_class_keeps_its_share_and_is_no_spike(method):
    result = smooth(AGES, method=method)
    closed = smooth({k: v for k, v in AGES.items() if k != "5+"}, support=(0, 4), method=method)
    np.testing.assert_allclose(result.probabilities, [*closed.probabilities * 120 / 134, 14 / 134])
    assert result.pmf(9) == result.pmf(5) == pytest.approx(result.sf(4))
    assert result.to_frame()["and_over"].tolist() == [False] * 5 + [True]
    texts = pd.Series([str(age) for age in Counter(AGES).elements()])
    np.testing.assert_array_equal(smooth(texts, method=method).probabilities, result.probabilities)
    with pytest.raises(InputError, match="same open class"):
        pma(result, reference=closed)


def test_an_open_class_may_be_empty_or_alone_but_holds_no_other_value():
    assert smooth({0: 5, 1: 3, "4+": 0}).probabilities.min() > 0
    assert smooth({"4+": 9}).pmf(4) > 0.9
    with pytest.raises(InputError, match=r"class 4\+, but also 6"):
        smooth([1, "4+", 6])


@pytest.mark.parametrize("origin", [0, 5])
def test_values_on_a_step_are_smoothed_on_it(origin):
    result, plain = smooth(10 * np.array(EGGS) + origin), smooth(EGGS)
    np.testing.assert_array_equal(result.support, 10 * plain.support + origin)
    np.testing.assert_array_equal(result.probabilities, plain.probabilities)
    assert 0 < result.pmf(range(200)).sum() - result.pmf(range(origin, 200, 10)).sum() < 1e-9
    assert result.logpmf(33) == pytest.approx(np.log(result.pmf(33)))
    assert result.pmf(33) > 0 == result.pmf(33.5) == result.pmf(-1)
    assert result.cdf(39) == plain.cdf(3)
    assert result.std() == pytest.approx(10 * plain.std())


@pytest.mark.parametrize(
    ("values", "options"),
    [
        ([2, 4, 4, 6], {}),
        ([0] * 900 + [2, 4], {}),
        ([0, 10] * 50, {}),
        ([4, 10, 13, 19] * 25, {}),
        (10 * np.array(EGGS), {"bin_width": 1}),
        (10 * np.array(EGGS), {"support": range(100)}),
        (10 * np.array(EGGS), {"support": (0, 99)}),
        (10 * np.array(EGGS), {"method": "plain", "arm": 2}),
    ],
)
def test_a_step_that_may_be_chance_or_that_the_user_rules_out(values, options):
    assert smooth(values, **options).step == 1


def test_weights_have_no_scale_and_equal_ones_change_nothing():
    weights = np.random.default_rng(0).uniform(1, 9, len(EGGS))
    result = smooth(EGGS, weights=weights)
    pd.testing.assert_frame_equal(result.to_frame(), smooth(EGGS, weights=1e6 * weights).to_frame())
    pd.testing.assert_frame_equal(
        smooth(EGGS, weights=[7] * 62).to_frame(), smooth(EGGS).to_frame()
    )
    assert (result.n, result.frequencies[3]) == (62, 24)
    assert result.effective_n == pytest.approx(weights.sum() ** 2 / (weights @ weights))
    assert result.raw[3] == pytest.approx(np.average(np.array(EGGS) == 3, weights=weights))


def test_a_weight_is_that_of_each_observation_in_its_row():
    table = smooth({1: 2, 2: 3, 9: 1, 4: 1}, weights={4: 2, 2: 1.5, 1: 1, 9: 0})
    listed = smooth([1, 1, 2, 2, 2, 4], weights=[1, 1, 1.5, 1.5, 1.5, 2])
    pd.testing.assert_frame_equal(table.to_frame(), listed.to_frame())
    assert smooth(list("aab"), weights=[1, 1, 6]).raw.tolist() == pytest.approx([0.25, 0.75])


@pytest.mark.parametrize("weights", [[1, -1], [1, np.nan], [0, 0], [1]])
def test_bad_weights(weights):
    with pytest.raises(InputError, match="weight"):
        smooth([1, 2], weights=weights)


def test_weights_undo_a_stratified_design_and_the_limits_allow_for_them():
    x, rng = np.arange(31), np.random.default_rng(0)
    f = stats.binom.pmf(x, 30, 0.3)
    chance = np.where(x > 9, 1, 0.15)
    drawn = rng.choice(x, (80, 200), p=f * chance / (f @ chance))
    results = [smooth(each, weights=1 / chance[each], support=(0, 30)) for each in drawn]
    errors = np.array([[r.probabilities - f, r.raw - f] for r in results]) ** 2
    assert errors[:, 0].sum() < 0.6 * errors[:, 1].sum()
    low, high = np.swapaxes([r.confidence_interval() for r in results], 0, 1)
    assert ((low <= f) & (f <= high)).mean(axis=0).min() >= 0.88
    assert (
        np.mean([r.cdf_interval(9).low <= f[:10].sum() <= r.cdf_interval(9).high for r in results])
        >= 0.9
    )
    pairs = list(zip(results[::2], results[1::2], strict=True))
    assert (
        np.mean([pma_test(a, reference=b, n_resamples=99).pvalue <= 0.05 for a, b in pairs])
        <= 0.125
    )
    assert np.mean([estimate(a, reference=b).high == 1 for a, b in pairs]) >= 0.9


def test_the_p_value_equals_that_of_dealing_every_way():
    pooled = np.array([1, 2, 2, 4, 5, 7, 8, 8, 11])

    def outcome(chosen, n_resamples):
        first, second = smooth(pooled[list(chosen)]), smooth(np.delete(pooled, chosen))
        return pma_test(first, reference=second, n_resamples=n_resamples)

    observed = outcome((0, 1, 4), 20_000)
    every = np.array([outcome(chosen, 1).statistic for chosen in combinations(range(9), 3)])
    assert observed.pvalue == pytest.approx(np.mean(every <= observed.statistic + 1e-12), abs=0.01)
    assert observed.null_mean == pytest.approx(every.mean(), abs=0.005)


def test_smoothing_narrows_the_overlap_s_interval_and_sharpens_the_test():
    first, second = np.random.default_rng(0).normal([[100], [112]], 12, (2, 150)).round()
    result = estimate(smooth(first), reference=smooth(second))
    raw = estimate(Counter(first), reference=Counter(second))
    assert result.pma == pytest.approx(pma(smooth(first), reference=smooth(second)))
    assert result.low < 2 * stats.norm.cdf(-0.5) < result.high < 1
    assert result.high - result.low < 0.85 * (raw.high - raw.low)
    assert result.confidence_interval(0.5).low > result.low
    assert pma_test(smooth(first), reference=smooth(second)).pvalue < 0.01


def test_the_overlap_of_sparse_labels_allows_for_their_pull_to_equality():
    labels = [f"kind {number}" for number in range(80)]
    first, second = smooth(labels[:30], support=labels), smooth(labels[40:70], support=labels[::-1])
    assert estimate(first, reference=second).low == 0


@given(*[st.lists(st.integers(0, 60) | st.just(50_000), min_size=1, max_size=6)] * 2)
def test_any_two_samples_give_an_interval_and_a_p_value(first, second):
    options = {"method": "plain", "bandwidth": 1, "arm": 1}
    samples = two_samples(smooth(first, **options), smooth(second, **options))
    interval = samples.interval(0.5, 0.95)
    assert 0 <= interval.low <= interval.corrected <= interval.high <= 1
    assert 0 < samples.test(20, np.random.default_rng(0)).pvalue <= 1


@pytest.mark.parametrize("function", [pma, estimate, pma_test])
@pytest.mark.parametrize("option", [{"taxonomy": {"Aus": "Baetidae"}}, {"unmatched": "drop"}])
def test_distributions_have_no_names_to_place(function, option):
    with pytest.raises(InputError, match="place names in a Model's groups"):
        function(smooth(EGGS), reference=smooth([1, 2, 3]), **option)
