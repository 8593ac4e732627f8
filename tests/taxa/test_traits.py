import numpy as np
import pandas as pd
import pytest

from pmastat import InputError
from pmastat.tables.taxon_lists import load_taxonomy
from pmastat.taxa.placement import lies_within
from pmastat.taxa.traits import Trait, has_trait

EPT = ["Ephemeroptera", "Plecoptera", "Trichoptera"]


def listed(*rows):
    return pd.DataFrame(rows, columns=["taxon", "Tolerance"]).assign(family="Baetidae")


def test_a_trait_is_a_names_own_and_never_its_parents():
    taxonomy = load_taxonomy(listed(("BAETIS_SP.", "4,5"), ("Baetidae", "3"), ("Cloeon", "#N/A")))
    names = ["baetis sp", "Baetis", "Baetis rhodani", "Baetis sp. 2", "Cloeon", "Procloeon"]
    found = Trait(taxonomy, "TOLERANCE").numbers(names)
    np.testing.assert_array_equal(found, [4.5, 4.5, *[np.nan] * 4])
    assert has_trait(taxonomy, "tolerance")
    assert not has_trait(taxonomy, "NBI_P_TOLERANCE")


def test_later_lists_override_but_blanks_and_other_spellings_do_not():
    first = listed(("Baetis sp.", "4"), ("Cloeon", "5"), ("Procloeon", "6"))
    taxonomy = load_taxonomy([first, listed(("Baetis", ""), ("Cloeon", "7"), ("Procloeon", ""))])
    names = ["Baetis sp.", "Baetis", "Cloeon", "Procloeon"]
    assert Trait(taxonomy, "tolerance").texts(names) == ["4", "", "7", "6"]


def test_only_a_name_that_is_asked_for_must_have_one_number():
    rows = ("Aus", "4"), ("Aus", "4.0"), ("Aus", ""), ("Bus", "6"), ("Bus", "7"), ("Cus", "low")
    taxonomy = load_taxonomy(listed(*rows))
    assert Trait(taxonomy, "tolerance").numbers(["Aus"]).tolist() == [4]
    with pytest.raises(InputError, match="gives Bus the tolerance 6 and 7"):
        Trait(taxonomy, "tolerance").numbers(["Bus"])
    with pytest.raises(InputError, match="'low' for Cus"):
        Trait(taxonomy, "tolerance").numbers(["Cus"])


@pytest.mark.parametrize(
    ("counts", "lists"),
    [
        ("ny_lab_2018", ["benthos/ny_master_taxa_2018.csv", "bap/ny_taxa_supplement.csv"]),
        ("ny_lab_2019", ["benthos/ny_master_taxa_2018.csv", "bap/ny_taxa_supplement.csv"]),
    ],
)
def test_new_yorks_index_and_richnesses_follow_from_its_lists(data, counts, lists):
    taxonomy = load_taxonomy([data / name for name in lists])
    rows = pd.read_csv(data / "bap" / f"{counts}_counts.csv").drop_duplicates()
    rows = rows.set_index(["site", "date", "replicate", "method"])
    right = pd.read_csv(data / "bap" / f"{counts}_expected.csv", index_col=rows.index.names)
    tolerance = Trait(taxonomy, "tolerance").numbers(rows["taxon"])
    sums = rows.assign(
        load=tolerance * rows["count"],
        rated=rows["count"] * ~np.isnan(tolerance),
        ept=lies_within(taxonomy, rows["taxon"], EPT) == 1,
    )
    sums = sums.groupby(rows.index.names).sum().loc[right.index]
    np.testing.assert_allclose(sums["load"] / sums["rated"], right["right_hbi"], atol=0.0051)
    np.testing.assert_array_equal(sums["ept"], right["right_ept"])


def test_a_taxon_with_no_row_takes_that_of_its_synonym():
    rows = [("Pisidiidae", "8"), ("Corbiculidae", "6"), ("Cyrenidae", "")]
    taxonomy = load_taxonomy(pd.DataFrame(rows, columns=["taxon", "tolerance"]))
    names = ["Sphaeriidae", "Sphaerium", "Cyrenidae"]
    assert Trait(taxonomy, "tolerance").texts(names) == ["8", "", ""]
