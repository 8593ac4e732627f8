import math
from itertools import combinations

import numpy as np
import pytest

from pmastat import InputError, assess, compare, estimate, moments, pma, pma_test
from pmastat.assessment.comparison import Replicates, overlap_interval
from tests.surveys import RIFFLE, scoring, survey

COUNTS = np.array([scoring(p) for p in (80, 70, 76, 50, 44, 72)])
SURVEY = survey(COUNTS, replicates=3)


def test_two_samples_agree_with_the_functions():
    result = compare(SURVEY, "S0,2", ("S1", 3))
    x, y = COUNTS[1], COUNTS[5]
    interval = estimate(x, reference=y)
    assert (result.overlap, result.overlap_low, result.overlap_high) == pytest.approx(
        (interval.pma, interval.low, interval.high)
    )
    assert result.pvalue == pytest.approx(pma_test(x, reference=y).pvalue, abs=0.02)


@pytest.mark.parametrize(("given", "field_sd"), [(None, 0.053), (0.1, 0.1), (0, 0)])
def test_the_difference_between_single_samples_includes_field_variance(given, field_sd):
    result = compare(survey(COUNTS[[0, 3]]), "S0", "S1", model="ny-riffle", field_sd=given)
    variance = moments(COUNTS[[0, 3]], RIFFLE, 100).variance.sum() + 2 * field_sd**2
    margin = 1.959964 * math.sqrt(variance)
    assert [result.difference_low, result.difference_high] == pytest.approx(
        [0.3 - margin, 0.3 + margin]
    )


def test_unequal_counts_from_one_community_do_not_differ():
    rng = np.random.default_rng(0)
    results = []
    for seed in range(40):
        frame = survey(rng.multinomial([40] * 2 + [600] * 8, RIFFLE), replicates=10)
        frame["site"] = ["A"] * 2 + ["B"] * 8
        results.append(compare(frame, "A", "B", model="ny-riffle", field_sd=0, rng=seed))
    assert np.mean([result.difference for result in results]) < -0.08
    assert np.mean([r.difference_low < 0 < r.difference_high for r in results]) >= 0.9
    assert np.mean([result.pvalue <= 0.05 for result in results]) <= 0.15


def test_a_name_may_be_a_number_or_leave_out_what_all_samples_share():
    assert compare(survey(COUNTS[:2]).assign(site=[7, 8]), 7, 8).first == "7"
    dated = SURVEY.copy()
    dated.insert(1, "date", "2026-05-01")
    assert compare(dated, "S0,2", "S1").first == "S0 2026-05-01 2"


def test_a_bad_seed_is_named():
    with pytest.raises(InputError, match="rng is -1"):
        compare(SURVEY, "S0", "S1", rng=-1)


def test_taxa_account_for_the_lost_overlap_largest_first():
    result = compare(SURVEY, "S0", "S1")
    assert result.taxa["contribution"].sum() == pytest.approx(1 - result.overlap)
    assert result.taxa["taxon"][0] == "Chironomidae"


def test_sites_are_tested_by_dealing_out_whole_replicates():
    def overlap(chosen):
        rest = np.delete(COUNTS, chosen, axis=0)
        return pma(COUNTS[list(chosen)].sum(axis=0), model=rest.sum(axis=0))

    overlaps = np.array([overlap(chosen) for chosen in combinations(range(6), 3)])
    assert compare(SURVEY, "s0", "S1").pvalue == np.mean(overlaps <= overlaps[0] + 1e-9) == 0.2


def test_many_replicates_are_dealt_at_random_and_never_give_zero():
    frame = survey([scoring(80 + k) for k in range(12)] + [scoring(30 + k) for k in range(12)], 12)
    assert compare(frame, "S0", "S1", n_resamples=999).pvalue == 0.001


def test_the_difference_between_sites_includes_field_variance():
    sites = assess(SURVEY, "ny-riffle").sites
    result = compare(SURVEY, "S0", "S1", model="ny-riffle")
    assert result.difference == pytest.approx(0.2)
    margin = math.hypot(*(sites["site_high"] - sites["pma"]))
    assert result.difference_high - result.difference == pytest.approx(margin)


@pytest.mark.parametrize("shift", [0, 1])
@pytest.mark.parametrize(
    ("n_taxa", "replicates", "evenness"), [(5, 2, 10), (12, 3, 25), (60, 4, 100)]
)
def test_the_interval_between_patchy_sites_covers(shift, n_taxa, replicates, evenness):
    rng = np.random.default_rng(shift)
    covered = []
    for _ in range(500):
        first = rng.dirichlet(np.ones(n_taxa))
        second = first * rng.lognormal(0, shift, n_taxa)
        second /= second.sum()
        patches = [rng.dirichlet(evenness * site, replicates) for site in (first, second)]
        sites = [
            Replicates(rng.multinomial(300, p) / 300, np.full(replicates, 300)) for p in patches
        ]
        interval = overlap_interval(*sites, 0.95)
        covered.append(interval.low <= np.minimum(first, second).sum() <= interval.high + 1e-12)
    assert np.mean(covered) >= 0.93


def test_percentages_get_an_overlap_only():
    result = compare(survey(COUNTS[[0, 3]] * 0.999), "S0", "S1")
    assert result.overlap == pytest.approx(0.7)
    assert np.isnan([result.overlap_low, result.pvalue]).all()


@pytest.mark.parametrize(
    ("frame", "first", "message"),
    [
        (SURVEY, "S9", 'no sample or site S9.*"S0"'),
        (SURVEY, "S1 2", "share a sample"),
        (survey([[0] * 7, scoring(50)]), "S0", "S0 is empty"),
        (
            SURVEY.assign(date=["2026-05-01", "2026-06-01", "2026-06-01"] * 2),
            "S0",
            'Choose one of "S0 2026-05-01", "S0 2026-06-01"',
        ),
    ],
)
def test_what_cannot_be_compared_is_refused(frame, first, message):
    with pytest.raises(InputError, match=message):
        compare(frame, first, "S1")


def test_few_resamples_are_not_blamed_on_few_replicates():
    sites = survey([scoring(90)] * 6 + [scoring(30)] * 6, replicates=6)
    result = compare(sites, "S0", "S1", n_resamples=19)
    assert result.least_pvalue == pytest.approx(2 / math.comb(12, 6))
    assert result.pvalue > result.least_pvalue
