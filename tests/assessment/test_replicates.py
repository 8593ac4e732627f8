from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from pmastat import assess, load_model, moments
from tests.surveys import RIFFLE, communities, scoring, survey

NO_FIELD_SD = replace(load_model("ny-riffle"), field_sd=None)
PERCENTS = np.array([[40, 55, 70], [50, 52, 66]])
REPLICATED = survey([scoring(p) for p in PERCENTS.ravel()], replicates=3)


def counting_variance(percent):
    return moments(scoring(percent), RIFFLE, 100).variance


def own_field_variance():
    counting = np.mean([counting_variance(p) for p in PERCENTS.ravel()])
    return np.var(PERCENTS / 100, axis=1, ddof=1).mean() - counting


def test_without_replicates_the_models_field_sd_is_used():
    result = assess(survey(scoring(60)), "ny-riffle")
    assert result.samples["sd"][0] == pytest.approx(np.sqrt(counting_variance(60) + 0.053**2))
    assert "from the model" in result.notes[-1]


@pytest.mark.parametrize(("model", "field_sd"), [(NO_FIELD_SD, None), ("ny-riffle", 0)])
def test_counting_error_only_is_named(model, field_sd):
    result = assess(survey(scoring(60)), model, field_sd=field_sd)
    assert result.samples["sd"][0] == pytest.approx(np.sqrt(counting_variance(60)))
    assert "counting error only" in result.notes[-1]


def test_the_surveys_own_variance_is_shrunk_towards_the_models():
    result = assess(REPLICATED, "ny-riffle")
    assert result.field.sd**2 == pytest.approx((4 * own_field_variance() + 10 * 0.053**2) / 14)
    assert "replicates at 2 sites" in result.notes[-1]


def test_with_nothing_to_shrink_towards_the_site_interval_is_students():
    result = assess(REPLICATED, NO_FIELD_SD)
    counting = np.mean([counting_variance(p) for p in PERCENTS[0]])
    margin = stats.t.ppf(0.975, 4) * np.sqrt((counting + own_field_variance()) / 3)
    site = result.sites.iloc[0]
    assert [site["site_low"], site["site_high"]] == pytest.approx([0.55 - margin, 0.55 + margin])


def test_a_site_is_the_mean_of_its_replicates_not_their_pooled_counts():
    result = assess(survey([[100, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 300, 0, 0]], 2), "ny-riffle")
    assert result.sites[["replicates", "pma"]].iloc[0].tolist() == pytest.approx([2, 0.3])


def test_a_sample_of_one_group_is_not_certain():
    samples = assess(survey([0, 0, 0, 0, 100, 0, 0]), "ny-riffle", field_sd=0).samples
    assert samples["sd"][0] == pytest.approx(1 / 101)


@pytest.mark.parametrize("field_sd", [0, 0.05])
def test_classes_are_right_as_often_as_their_confidence_says(field_sd):
    rng = np.random.default_rng(7)
    true_pma = rng.uniform(0.15, 0.9, 60_000)
    seed = rng.integers(2**32)
    site = communities(true_pma, np.random.default_rng(seed))
    patch_pma = np.clip(true_pma + rng.normal(0, field_sd, len(true_pma)), 0.051, 1)
    patch = communities(patch_pma, np.random.default_rng(seed))
    counts = rng.multinomial(100, patch.clip(0))
    samples = assess(survey(counts), "ny-riffle", field_sd=field_sd).samples

    names = np.array(["severe", "moderate", "slight", "non-impacted"])
    truth = names[np.digitize(moments(site.clip(0), RIFFLE, 100).mean, [0.345, 0.495, 0.645])]
    for level in 0.6, 0.8, 0.95:
        near = (samples["confidence"] - level).abs() < 0.025
        assert near.sum() > 1000
        assert (samples["status"] == truth)[near].mean() == pytest.approx(level, abs=0.05)
