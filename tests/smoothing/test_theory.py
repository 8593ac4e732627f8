import numpy as np
import pytest
from scipy import stats

from pmastat import InputError, smooth, smoothing_theory
from pmastat.smoothing import variance
from pmastat.smoothing.estimators import METHODS
from tests.smoothing import literal

POISSON = stats.poisson(8).pmf(np.arange(45))
UNEVEN = np.array([5, 9, 14, 20, 17, 15, 12, 8]) / 100
AS_PUBLISHED = {"rescale": False, "normalize": False}


@pytest.mark.parametrize(
    ("method", "x", "coefficient"),
    [
        ("ts", 8, -0.25993205),
        ("jln", 8, -0.022028032),
        ("ts", 13, 0.11062171),
        ("jln", 13, -0.0018358982),
    ],
)
def test_bias_coefficients_found_at_high_precision(method, x, coefficient):
    h = 1e-5
    result = smoothing_theory(POISSON, 100, method=method, bandwidth=h, arm=2, **AS_PUBLISHED)
    assert result.leading_bias[x] / h**2 == pytest.approx(coefficient, rel=1e-7)
    assert result.bias[x] / h**2 == pytest.approx(coefficient, rel=1e-3)


@pytest.mark.parametrize(("method", "order"), [("plain", 1), ("ts", 2), ("jln", 2)])
@pytest.mark.parametrize("kernel", [{"arm": 2}, {"kernel": "dirac"}])
@pytest.mark.parametrize("options", [{}, AS_PUBLISHED])
def test_order_of_the_bias_and_of_what_its_expansion_leaves(method, order, kernel, options):
    wide, narrow = (
        smoothing_theory(UNEVEN, 100, method=method, bandwidth=h, **kernel, **options)
        for h in (1e-3, 1e-4)
    )
    size = np.linalg.norm
    if (method, kernel, options) == ("jln", {"arm": 2}, AS_PUBLISHED):
        order = 1  # the kernel loses weight at the ends, which is why rescaling is the default
    assert np.log10(size(wide.bias) / size(narrow.bias)) == pytest.approx(order, abs=0.02)
    assert size(narrow.bias - narrow.leading_bias) < 1e-10


@pytest.mark.parametrize("kernel", ["wang-van-ryzin", "li-racine"])
def test_other_kernels_have_the_same_order_but_no_expansion(kernel):
    wide, narrow = (
        smoothing_theory(UNEVEN, 100, method="jln", kernel=kernel, bandwidth=h)
        for h in (1e-3, 1e-4)
    )
    np.testing.assert_allclose(wide.bias, 100 * narrow.bias, rtol=0.05)
    assert np.isnan(wide.leading_bias).all()


@pytest.mark.parametrize(("method", "expected"), [("ts", 0.0354), ("jln", 0.0425)])
def test_variance_check_values(method, expected):
    result = smoothing_theory(POISSON, 1000, method=method, bandwidth=0.5, arm=2, **AS_PUBLISHED)
    assert 1000 * result.variance[8] == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("method", METHODS)
def test_theory_and_standard_errors_match_a_simulation(method):
    n, options = 400, {"method": method, "bandwidth": 0.5, "arm": 2}
    slow = literal.smoother("triangular", range(8), 0.5, 2, method=method)
    estimates = np.array(list(map(slow, np.random.default_rng(1).multinomial(n, UNEVEN, 6000))))
    result = smoothing_theory(UNEVEN, n, **options)
    np.testing.assert_allclose(result.variance, estimates.var(axis=0), rtol=0.06)
    np.testing.assert_allclose(result.bias, estimates.mean(axis=0) - UNEVEN, atol=6e-4)
    assert result.mise == pytest.approx(((estimates - UNEVEN) ** 2).sum(axis=1).mean(), rel=0.03)
    fitted = smooth(range(8), frequencies=(n * UNEVEN).round(), support=(0, 7), **options)
    np.testing.assert_allclose(fitted.standard_errors, estimates.std(axis=0), rtol=0.03)


def test_shared_probes_give_nearly_the_exact_standard_errors(monkeypatch):
    observations = np.random.default_rng(0).normal(500, 100, 3000).round()
    options = {"method": "jln", "bandwidth": 1, "arm": 5}
    monkeypatch.setattr(variance, "MAX_PROBES", 10_000)
    exact = smooth(observations, **options).standard_errors
    monkeypatch.setattr(variance, "MAX_PROBES", 64)
    np.testing.assert_allclose(smooth(observations, **options).standard_errors, exact, rtol=0.1)


def test_optimal_dirac_bandwidth_equals_its_closed_form():
    n, m = 60, len(UNEVEN)
    noise = (1 - UNEVEN @ UNEVEN) / n
    pull = noise / (noise + ((UNEVEN - 1 / m) ** 2).sum())
    result = smoothing_theory(UNEVEN, n, method="plain", kernel="dirac")
    assert result.bandwidth == pytest.approx(pull * (m - 1) / m, rel=0.02)
    assert result.mise == pytest.approx(noise * (1 - pull), rel=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_no_other_bandwidth_or_arm_has_a_smaller_mise(method):
    best = smoothing_theory(POISSON, 200, method=method)
    for h in np.geomspace(0.01, 10, 7):
        for arm in 1, 2, 4:
            other = smoothing_theory(POISSON, 200, method=method, bandwidth=h, arm=arm)
            assert best.mise <= other.mise * 1.001


def test_zero_probabilities_have_a_bias_but_no_expansion():
    frame = smoothing_theory([0, 1, 2, 1], 50, method="ts", bandwidth=0.2, arm=1).to_frame()
    assert frame["bias"][0] > 0
    assert frame["leading_bias"].isna().tolist() == [True, False, False, False]


@pytest.mark.parametrize(
    ("pmf", "n", "message"),
    [([1], 5, "2 to 512"), ([1, -1], 5, "negative"), ([1, 1], 0, "whole number")],
)
def test_bad_input(pmf, n, message):
    with pytest.raises(InputError, match=message):
        smoothing_theory(pmf, n, method="plain")
