from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pmastat.affinity.rarefaction import Draws, rarefied_between, rarefied_to_model
from tests.affinity.subsamples import enumerated_between, enumerated_to_model

samples = st.lists(st.integers(0, 6), min_size=3, max_size=3).filter(any)


def floats(*values):
    return np.array(values, dtype=float)


def exact_pmf(count, total, depth):
    ways = comb(total, depth)
    terms = (comb(count, k) * comb(total - count, depth - k) for k in range(depth + 1))
    return np.array([term / ways for term in terms])


@given(samples, samples, st.data())
def test_against_a_model_equals_enumeration(counts, weights, source):
    depth = source.draw(st.integers(1, sum(counts)))
    q = floats(*weights) / sum(weights)
    expected = enumerated_to_model(counts, q, depth)
    assert rarefied_to_model(floats(*counts), q, depth) == pytest.approx(expected, abs=1e-14)


@given(samples, samples, st.data())
def test_between_samples_equals_enumeration(first, second, source):
    depth = source.draw(st.integers(1, min(sum(first), sum(second))))
    found = rarefied_between(floats(*first), floats(*second), depth)
    assert found == pytest.approx(enumerated_between(first, second, depth), abs=1e-14)


@pytest.mark.parametrize("total", [401, 1_000, 3_000_000_000, 10**15])
def test_windows_lose_nothing_against_whole_number_arithmetic(total):
    depth = 400
    for count in (1, 30, total // 100, total // 2, total - 30, total):
        draws = Draws.of(floats(count), floats(total), floats(depth))
        low, width = int(draws.low[0]), int(draws.width[0])
        found = np.zeros(depth + 1)
        found[low : low + width] = draws.probabilities(width)[:, 0]
        assert found == pytest.approx(exact_pmf(count, total, depth), abs=2e-15)


def test_half_of_three_billion_matches_the_normal_limit():
    counts, depth = floats(1.5e9, 1.5e9), 1.5e9
    sd = np.sqrt(depth / 8) / depth
    loss = sd * stats.halfnorm.mean()
    assert 1 - rarefied_to_model(counts, floats(0.5, 0.5), depth) == pytest.approx(loss, rel=1e-6)
    assert 1 - rarefied_between(counts, counts, depth) == pytest.approx(loss * 2**0.5, rel=1e-6)


def test_shifted_windows_match_a_double_sum():
    first, second, depth = [500, 300, 190, 10], [1300, 1100, 100, 500], 600
    k = np.arange(depth + 1)
    terms = (
        exact_pmf(x, 1000, depth) @ np.minimum.outer(k, k) @ exact_pmf(y, 3000, depth)
        for x, y in zip(first, second, strict=True)
    )
    found = rarefied_between(floats(*first), floats(*second), depth)
    assert found == pytest.approx(sum(terms) / depth, abs=1e-14)


def test_samples_models_and_depths_broadcast():
    rng = np.random.default_rng(0)
    counts = rng.poisson([30, 5, 0.5, 0.1], (5, 4)).astype(float)
    q = rng.dirichlet(np.ones(4), 5)
    depths = np.array([1, 7, 20])
    to_model = rarefied_to_model(counts, q, depths[:, None])
    between = rarefied_between(counts, counts[0], depths[:, None])
    assert to_model.shape == between.shape == (3, 5)
    for (row, column), value in np.ndenumerate(to_model):
        assert value == pytest.approx(rarefied_to_model(counts[column], q[column], depths[row]))
        alone = rarefied_between(counts[column], counts[0], depths[row])
        assert between[row, column] == pytest.approx(alone)


def test_nothing_shared_and_no_samples():
    assert rarefied_between(floats(3, 0), floats(0, 4), 2) == 0
    assert rarefied_to_model(np.empty((0, 2)), floats(0.5, 0.5), np.empty(0)).shape == (0,)
