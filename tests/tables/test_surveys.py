"""Places and visits, several files, joined tables, published formats and stored results."""

import io
import json
import zipfile

import numpy as np
import pytest

from pmastat import InputError, read_counts
from pmastat.tables.observations import read_observations
from pmastat.tables.results import read_results
from tests.tables.reading import (
    LONG,
    TRANSPOSED,
    TWO_SITES,
    WIDE,
    cells,
    file,
    read,
    refusal,
    rows_of,
    workbook,
)


def dated(*dates, heading="date"):
    return f"site,{heading},Baetidae\n" + "".join(f"A,{date},1\n" for date in dates)


@pytest.mark.parametrize(
    ("heading", "texts", "days"),
    [
        ("date", ["13/5/2024", "1/2/2024"], ["2024-05-13", "2024-02-01"]),
        ("date", ["5/13/24", "1/2/24"], ["2024-05-13", "2024-01-02"]),
        ("date", ["1.2.2024", "3rd March 2024"], ["2024-02-01", "2024-03-03"]),
        ("date", ["2024-05", "45425", "2023"], ["2024-05-15", "2024-05-13", "2023-07-01"]),
        ("date", ["2024-05-13T09:30:00Z", "2024-06-01/2024-06-03"], ["2024-05-13", "2024-06-01"]),
        ("year,season", ["2024,Spring", "2024,fall"], ["2024-04-15", "2024-10-15"]),
        ("month,year,day", ["5,2024,13", "Jun,2024,"], ["2024-05-13", "2024-06-15"]),
    ],
)
def test_dates(heading, texts, days):
    assert read(dated(*texts, heading=heading)).ordered_dates().astype(str).tolist() == days


def test_the_order_of_day_and_month_is_asked_only_when_it_matters():
    table = read(text := dated("1/2/2024", "3/4/2024"))
    assert np.isnat(table.dates).all()
    with pytest.raises(InputError, match=r"row 2, column B \(date\): '1/2/2024'") as raised:
        table.ordered_dates()
    days = [read(text, **r.applied_to({})).ordered_dates()[0] for r in raised.value.remedies]
    assert list(map(str, days)) == ["2024-02-01", "2024-01-02"]


@pytest.mark.parametrize("text", ["3022-05-13", "2024-02-30", "31/31/2024"])
def test_an_impossible_date_is_named(text):
    assert f"row 3, column B (date): '{text}'" in refusal(dated("2024-05-13", text))


def test_places_visits_and_sites():
    text = "sample,site,date,year,type,Baetidae\n"
    text += "a,A,2024-05-13 09:10,2024,x,1\nb,A,2024-05-13 09:40,2024,x,1\nc,A,2024-06-01,2024,x,1"
    for options, place, visit, site in [
        ({}, "site", "day", "site day"),
        ({"visit": "year"}, "site", "year", "site year"),
        ({"site": "site"}, "site", "day", "site"),
        ({"site": [], "visit": []}, "site", "", ""),
    ]:
        table = read(text, **options)
        found = table.place_columns, table.visit_columns, table.site_columns
        assert list(map(" ".join, found)) == [place, visit, site]
        assert (list(table.samples), table.metadata["type"].tolist()) == (["sample"], ["x"] * 3)


def test_undated_identifiers_at_one_place_are_visits():
    table = read(text := "uid,site,Baetidae\n1,A,4\n2,A,5\n")
    assert (table.site_columns, table.visit_columns) == (("site",), ("uid",))
    table = read(text, **table.notes[0].remedies[0].applied_to({}))
    assert (table.site_columns, table.visit_columns) == (("site",), ())


def test_methods_are_read_together_only_for_a_model_with_a_type_for_each():
    text = "site,rep,method,Baetidae\nA,1,riffle,1\nA,2,riffle,2\nA,1,ponar,3\n"
    table = read(text, model="ny-bap")
    assert (table.site_columns, table.method_column) == (("site", "method"), "method")
    assert "several methods" in refusal(text, model="ny-riffle")


def test_several_files_are_one_survey():
    later = TRANSPOSED.replace("taxon,Mill,Weir", "Station,Ford,Dam")
    table = read_counts([file(LONG, "may.csv"), file(later, "june.csv")])
    assert cells(table) == TWO_SITES | {"Ford": TWO_SITES["Mill"], "Dam": TWO_SITES["Weir"]}
    assert table.metadata["file"].tolist() == ["may", "may", "june", "june"]


def test_a_sample_in_two_files_is_not_counted_twice():
    def both(**options):
        return read_counts([file(LONG, "may.csv"), file(WIDE, "june.csv")], **options)

    with pytest.raises(InputError, match="file splits 2 samples") as raised:
        both()
    assert [remedy.option for remedy in raised.value.remedies] == ["sample"]
    assert both(sample="site,file").n.tolist() == [15, 45, 15, 45]
    with pytest.raises(InputError, match="same content"):
        read_counts([file(LONG), file(LONG)])


def test_lists_in_several_files_are_named_for_them():
    files = [file(f"taxon,count\nBaetidae,{n}\nElmidae,1", f"{n}.csv") for n in (4, 7)]
    assert read_counts(files).index.tolist() == ["4", "7"]


@pytest.mark.parametrize("text", [LONG, WIDE, TRANSPOSED.replace("taxon", "site")])
def test_a_joined_table_describes_the_samples(text):
    def joining(sites, **options):
        return read(text, join=file("Site,condition\n" + sites, "sites.csv"), **options)

    assert joining("MILL,good\nWeir,bad\nDam,bad").metadata["condition"].tolist() == ["good", "bad"]
    assert list(cells(joining("Mill,good\nWeir,bad", where="condition=bad"))) == ["Weir"]
    assert "sites.csv has no row for Weir." in joining("Mill,good").notes
    for sites, cause in [("Dam,bad", "matches nothing"), ("Mill,a\nMill,b", "row 3, column B")]:
        with pytest.raises(InputError, match=cause):
            joining(sites)


def test_fractions_weight_only_the_samples_in_which_they_differ():
    rows = "A,Baetidae,10,1/4\nA,Elmidae,10,1\nB,Baetidae,3,0.5\nB,Elmidae,4,0.5"
    table = read(f"site,taxon,count,subsample fraction\n{rows}")
    assert table.counts.toarray().tolist() == [[16, 4], [3, 4]]
    assert (table.counted.toarray().tolist(), table.n.tolist()) == ([[10, 10], [3, 4]], [20, 7])


def test_a_darwin_core_archive_takes_its_sites_from_the_events():
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("meta.xml", "<archive/>")
        events = "".join(f"{e}\t{e}\t2024-05-13\tMill\n" for e in ("e1", "e2"))
        archive.writestr("event.txt", "id\teventID\teventDate\tlocationID\n" + events)
        found = 'e1\to1\t"Baetis\t4\ne2\to2\tElmis\t5\n'
        archive.writestr(
            "occurrence.txt", f"id\toccurrenceID\tscientificName\tindividualCount\n{found}"
        )
    table = read(stream.getvalue())
    assert (table.n.tolist(), table.site_columns) == ([4, 5], ("locationID", "eventDate"))


def test_biom_as_json():
    rows = [{"id": "a", "metadata": {"taxonomy": ["o__Diptera"]}}, {"id": "b", "metadata": None}]
    biom = {"rows": rows, "columns": [{"id": "S1"}, {"id": "S2"}], "matrix_type": "sparse"}
    table = read(json.dumps(biom | {"data": [[0, 0, 3], [1, 1, 9]]}))
    assert (cells(table), table.ranks) == (
        {"S1": {"a": 3}, "S2": {"b": 9}},
        {"a": {"order": "Diptera"}},
    )
    assert "biom convert" in refusal(b"\x89HDF\r\n")


def test_mothur_files():
    shared = "label\tGroup\tnumOtus\tOtu1\n0.03\tA\t1\t4\n0.05\tA\t1\t4\n"
    assert "label has several values" in refusal(shared)
    table = read("Representative_Sequence\ttotal\tA\tB\nM1\t5\t1\t4\nM2\t2\t2\t0")
    assert (table.n.tolist(), list(table.samples)) == ([3, 4], ["sample"])


def test_stored_results():
    rows = "A,2020-06-01,-1.5,x\nA,2020-06-01,-1.5,x\nA,2020-06-01,2,y\n"
    rows += "A,2021-06-01,,\nB,2021-06-01,3,z"
    stored = read_results(file(f"site,date,score,class\n{rows}"), "Score")
    assert (stored.name, stored.values.tolist()) == ("score", [-1.5, 2, 3])
    assert (stored.place_columns, stored.site_columns) == (("site",), ("site", "date"))
    assert "1 row without a value left out, 1 row repeating another" in stored.summary


def test_weights_a_second_column_and_an_open_class():
    text = "age,length,w\n1,100.5,2\n,120,1\n3+,150,0.5\n2,,1\n"
    read = read_observations(file(text), column="age", given="length", weights="w")
    (group,) = read.groups
    np.testing.assert_equal([group.values, group.weights], [[1, np.nan, 3], [2, 1, 0.5]])
    assert (group.given.tolist(), read.heading.open_from) == ([100.5, 120, 150], 3)


def test_a_total_of_frequencies_is_a_checksum():
    text = "value,count\n1,4\n2,9\nTotal,13\n"
    assert read_observations(file(text)).groups[0].counts.tolist() == [4, 9]
    with pytest.raises(InputError, match="add up to 13"):
        read_observations(file(text.replace("13", "14")))


def test_a_taxon_list_is_not_joined():
    with pytest.raises(InputError, match="is a taxon list"):
        read(LONG, join=file("taxon,order\nBaetidae,Ephemeroptera", "taxa.csv"))


def test_a_sheet_can_be_chosen_when_another_file_is_text():
    book = workbook({"May": rows_of(LONG), "June": rows_of(WIDE)})
    table = read_counts([file(book), file("site,Baetidae\nFord,4", "more.csv")], sheet="June")
    assert table.n.tolist() == [15, 45, 4]


def test_a_delivery_need_not_have_what_a_saved_reading_ignores_or_keeps(tmp_path):
    (saved := tmp_path / "lab.toml").write_text('format = 1\nignore = ["Jar"]\nkeep = ["Diptera"]')
    assert cells(read(LONG, reading=saved)) == TWO_SITES
    assert "ignore names 'Vial'" in refusal(LONG, reading=saved, ignore="Vial")
