import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pmastat import InputError
from tests.tables.reading import cells, read, refusal

NAN = np.nan


@pytest.mark.parametrize(
    ("text", "options", "kind", "n"),
    [
        ("site,Baetidae,Elmidae\nA,60,40\nB,70,30", {}, "counts", [100, 100]),
        ("site,Baetidae,Elmidae\nA,60,39\nB,70,31", {}, "counts", [99, 101]),
        ("site,TotalInd,Baetidae,Elmidae\nA,185,60,40", {}, "counts", [100]),
        ("site,Baetidae,Elmidae\nA,60.5,39.5\nB,70,30", {}, "percentages", [NAN, NAN]),
        ("site,Baetidae,Elmidae\nA,60.5,39.5\nB,7,3", {}, "percentages", [NAN, 10]),
        ("site,Baetidae,Elmidae\nA,0.25,0.75\nB,1,0", {}, "percentages", [NAN, NAN]),
        ("site,Baetidae,Elmidae\nA,60%,40%", {}, "percentages", [NAN]),
        ("site,% Baetidae,Elmidae (%)\nA,60,40", {}, "percentages", [NAN]),
        ("site,Baetidae,Elmidae\nA,60,40", {"values": "percentages"}, "percentages", [NAN]),
        ("site,Baetidae,Elmidae\nA,610.5,40\nB,700,30\nC,1.5,2", {}, "densities", [NAN] * 3),
        ("site,Baetidae\nA,610.5\nB,700", {"values": "densities"}, "densities", [NAN, NAN]),
        ("site,Baetidae\nA,610.5\nB,700", {"values": "counts"}, "counts", [NAN, 700]),
        ("site,taxon,Mean count\nA,Baetidae,60", {}, "densities", [NAN]),
        ("site,Baetidae\nA,2.5\nB,1\nC,2\nD,3", {}, "counts", [NAN, 1, 2, 3]),
        ("site,taxon,percent\nA,Baetidae,60\nA,Elmidae,40", {}, "percentages", [NAN]),
        ("site,taxon,Abundance (ind/m²)\nA,Baetidae,60", {}, "densities", [NAN]),
        ("site,taxon,Count per sample\nA,Baetidae,60", {}, "counts", [60]),
        ("site,taxon,Count/Abundance\nA,Baetidae,60", {}, "counts", [60]),
        ("site,n,Baetidae,Elmidae\nA,200,60.5,39.5", {}, "percentages", [200]),
        ("site,Baetidae,Elmidae,Total\nA,60.5,39.5,100", {}, "percentages", [NAN]),
        ("site,Baetidae,Elmidae,Total\nA,60.5,39.5,200", {}, "percentages", [200]),
        ("site,Baetidae,Elmidae,Total count\nA,600.5,39.5,640", {}, "densities", [NAN]),
        ("site,Number counted,Baetidae\nA,120,600.5\nB,,3.5", {}, "densities", [120, NAN]),
        ("site,N,taxon,%\nA,50,Baetidae,60\nA,50,Elmidae,40", {}, "percentages", [50]),
        ("site,Zahl,Baetidae,Elmidae\nA,250,60,40", {"total": "zahl"}, "percentages", [250]),
        ("site,Zahl,Baetidae,Elmidae\nA,10,6,4", {"total": "zahl"}, "counts", [10]),
    ],
)
def test_what_the_values_are(text, options, kind, n):
    table = read(text, **options)
    assert table.recognised.values == kind
    np.testing.assert_equal(table.n, n)
    assert set(table.taxa) <= {"Baetidae", "Elmidae"}


def test_percentages_stay_percentages_when_the_number_counted_is_known():
    table = read("site,n,Baetidae,Elmidae\nA,200,60.5,39.5")
    assert cells(table) == {"A": {"Baetidae": 60.5, "Elmidae": 39.5}}
    assert not table.is_count.any()


def test_floating_point_error_is_not_a_fraction_and_large_counts_are_exact():
    table = read("site,Baetidae,Elmidae\nA,2.9999999999999996,3000000000\n")
    assert (table.is_count.tolist(), table.n.tolist()) == ([True], [3_000_000_003])


def test_contradictions():
    assert "Elmidae in sample A is 2.5" in refusal("site,Elmidae\nA,2.5\n", values="counts")
    assert "row 2, column B (n): '7.5'" in refusal("site,n,Elmidae\nA,7.5,2.5\n", total="n")
    text = "site,n,taxon,percent\nA,50,Baetidae,60\nA,70,Elmidae,40"
    assert "one value for each sample" in refusal(text, total="n", count="percent")


@given(st.lists(st.booleans(), min_size=1, max_size=9), st.sampled_from([None, True, False]))
def test_a_fraction_in_one_sample_never_decides_for_another_without_a_question(fractions, edited):
    def n_of_first(has_fractions):
        rows = "".join(f"S{at},{7.5 if each else 7}\n" for at, each in enumerate(has_fractions))
        try:
            return str(read(f"site,Baetidae\nMill,12\n{rows}").n[0])
        except InputError:
            return None

    changed = fractions[1:] if edited is None else [edited, *fractions[1:]]
    assert len({n_of_first(fractions), n_of_first(changed)} - {None}) <= 1


def test_counts_that_may_be_scaled_up_by_the_subsample_are_a_question():
    def survey(factor, heading="SubSample"):
        rows = "".join(f"A,5,Taxon {n},{factor * (1 + n % 3)}\n" for n in range(12))
        return f"site,{heading},taxon,count\n{rows}"

    assert "scaled up by SubSample" in refusal(survey(20))
    assert read(survey(20), values="counts").n.tolist() == [480]
    assert np.isnan(read(survey(20), values="densities").n).all()
    assert read(survey(1)).n.tolist() == [24]
    assert read(survey(20, "Depth")).n.tolist() == [480]
