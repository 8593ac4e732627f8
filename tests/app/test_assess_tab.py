import io
from dataclasses import replace

import pandas as pd
import pytest

from pmastat.app.assess import AssessTab
from pmastat.app.job import Job
from pmastat.app.uploads import Upload
from tests.app.using import (
    AWKWARD,
    Page,
    assert_reproduced,
    follow,
    run_shown_command,
    send,
    survey_text,
    upload,
)

SECTIONS = ["Sites", "Samples", "Figures", "Reasons", "Taxa", "Methods"]
TWO_METHODS = "site,method,taxon,count\nA,Kick net,Baetidae,60\nA,Ponar,Naididae,70\n"


def assessing(text, name="lab.csv"):
    return AssessTab(Job(upload(name, text), "ny-riffle"))


def test_the_model_is_asked_for_and_never_presumed():
    tab = AssessTab(Job(upload("lab.csv", survey_text())))
    assert (tab.view, tab.error) == (None, None)
    assert "Which model" in Page(tab).text
    assert send(tab, "set", "model", ["ny-ponar"]).assessment.model.name == "ny-ponar"


def test_the_example_is_the_file_that_the_command_writes(run, tmp_path):
    tab = send(AssessTab(Job()), "example")
    run("example", tmp_path)
    assert tab.job.file.data == (tmp_path / "survey.csv").read_bytes()
    assert "6 sites" in Page(tab).text


def test_the_shown_command_reproduces_every_choice(run, tmp_path):
    text = survey_text(["Mill", "O'Hara Weir", "Ford"], "Zzyzx sp.") + "Mill,1,Qwv,4\n"
    tab = assessing(text, "-Jo's survey (2).csv")
    model = upload("my model.csv", "group,share\nEphemeroptera,50\nChironomidae,30\nOther,20\n")
    taxon_list = upload("list.csv", "taxon,belongs_to\nQwv,Baetidae\n")
    tab = AssessTab(tab.job.with_model(model).with_taxon_list(taxon_list))
    tab = send(tab, "place", answers=[["Zzyzx sp.", "Chironomidae"]])
    tab = send(tab, "set", "where", ["site=Mill", "site=O'Hara Weir"])
    tab = send(tab, "set", "sample", ["site", "replicate"])
    tab = send(tab, "set", "confidence_level", ["0.8"])
    tab = send(tab, "set", "field_sd", ["0"])
    assert tab.assessment.sites["site"].tolist() == ["Mill", "O'Hara Weir"]
    assert tab.assessment.samples["pma"][0] == pytest.approx(25 / 89 + 0.3 + 9 / 89)
    assert tab.assessment.field.sd == 0
    assert_reproduced(tab, run, tmp_path)


def test_every_control_is_an_option_of_the_command(run):
    tab, manual = assessing(survey_text()), run("assess", "--help").stdout
    assert [c.flag for c in [*tab.reading, *tab.settings] if c.flag not in manual] == []


@pytest.mark.parametrize(
    "job",
    [
        Job(upload("lab.csv", ""), "ny-riffle"),
        Job(upload("lab.csv", survey_text() + "Mill,1,Perlidae,many\n"), "ny-riffle"),
        Job(upload("lab.csv", TWO_METHODS), "ny-riffle"),
        Job(upload("lab.csv", survey_text(odd_name="Zzyzx")), "ny-riffle"),
        Job(upload("lab.csv", survey_text()), upload("mine.toml", "shares = [")),
        Job(upload("lab.csv", survey_text()), "ny-riffle", (upload("list.csv", "a,b\n1,2\n"),)),
    ],
)
def test_errors_have_the_words_of_the_command_line(job, run, tmp_path):
    tab = AssessTab(job)
    result = run_shown_command(tab, run, tmp_path)
    assert result.exit_code == 2
    assert result.stderr.removeprefix("Error: ").strip() in Page(tab).text


def test_an_error_about_methods_offers_each_of_them():
    tab = assessing(TWO_METHODS)
    assert follow(tab, "Keep only method = Kick net").assessment.table.taxa == ("Baetidae",)
    assert follow(tab, "Keep only method = Ponar").assessment.table.taxa == ("Naididae",)


def test_a_remedy_keeps_the_filters_so_far():
    tab = send(assessing(TWO_METHODS + "B,Ponar,Naididae,5\n"), "set", "where", ["site=A"])
    assert follow(tab, "Keep only method = Ponar").job.options["where"] == (
        "site=A",
        "method=Ponar",
    )


def test_a_near_match_is_offered_and_a_placement_can_be_changed():
    tab = assessing(survey_text(odd_name="Hydropsyke sp."))
    (question,) = tab.questions
    assert question.choices["Hydropsyche"] == "Same as Hydropsyche"
    for answer, group in ("Hydropsyche", "Trichoptera"), ("Other", "Other"), ("drop", ""):
        tab = send(tab, "place", answers=[[question.name, answer]])
        assert tab.assessment.placement.to_frame()["group"].iloc[-1] == group
        assert [(q.name, q.answer) for q in tab.questions] == [(question.name, answer)]
    assert send(tab, "place", answers=[[question.name, ""]]).unmatched


def test_the_rest_can_be_left_out_and_the_page_says_so():
    tab = assessing(survey_text(odd_name="Zzyzx") + "Mill,1,Qwv,4\n")
    tab = send(tab, "place", values=["drop"], answers=[["Zzyzx", "Other"], ["Qwv", ""]])
    assert tab.assessment.samples["n"][0] == 85
    assert "Unmatched and left out: Qwv (4)" in Page(tab).text


def test_placements_hold_for_one_model_only():
    tab = send(assessing(survey_text(odd_name="Zzyzx")), "place", answers=[["Zzyzx", "Other"]])
    tab = send(tab, "set", "model", ["ny-ponar"])
    assert tab.unmatched
    assert send(tab, "set", "model", ["ny-riffle"]).view


def test_downloaded_placements_serve_as_a_list_beside_new_ones(run, tmp_path):
    text = survey_text(odd_name="=Zzyzx") + "Mill,1,Qwv,4\n"
    saved = send(assessing(text), "place", answers=[["=Zzyzx", "Plecoptera"]]).job.placements_file
    assert b"'=Zzyzx" in saved.data
    tab = AssessTab(assessing(text).job.with_taxon_list(saved))
    assert [question.name for question in tab.questions] == ["Qwv"]
    tab = send(tab, "place", answers=[["Qwv", "Other"]])
    assert tab.job.keywords["taxonomy"] == ["lab-placements.csv", "lab-placements-2.csv"]
    assert_reproduced(tab, run, tmp_path)


def test_another_file_starts_anew_and_a_corrected_one_does_not():
    job = assessing(survey_text()).job.with_option("where", ["site=Mill"])
    job = job.with_placements({"Zzyzx": "Other"})
    corrected = upload("lab.csv", survey_text(["Mill"]))
    assert job.with_file(corrected) == replace(job, file=corrected)
    other = upload("other.csv", survey_text())
    assert job.with_file(other) == Job(other, "ny-riffle")


def test_one_upload_never_replaces_another_of_the_same_name():
    job = assessing(survey_text()).job.with_taxon_list(upload("lab.csv", "taxon,belongs_to\n"))
    assert "Two different files are named lab.csv" in AssessTab(job).problem
    assert send(AssessTab(job), "remove", "lab.csv").view


@pytest.mark.parametrize("option", ["model", "taxonomy"])
def test_an_event_cannot_name_a_file(option, tmp_path):
    tab = assessing(survey_text())
    assert send(tab, "set", option, [str(tmp_path / "private.csv")]).job == tab.job


def test_a_sheet_can_be_chosen():
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for site in "Mill", "Weir":
            rows = pd.read_csv(io.StringIO(survey_text([site])))
            rows.to_excel(writer, sheet_name=f"At {site}", index=False)
    tab = AssessTab(Job(Upload("lab.xlsx", book.getvalue()), "ny-riffle"))
    assert follow(tab, "Sheet: At Weir").assessment.sites["site"].tolist() == ["Weir"]


def test_with_taxa_in_rows_the_samples_can_be_filtered():
    text = (
        "site,Mill,Mill,Weir\nreplicate,1,2,1\nBaetidae,30,40,5\nElmidae,9,8,7\nNaididae,1,2,80\n"
    )
    tab = assessing(text)
    assert tab.outline.values("site") == ["Mill", "Weir"]
    tab = send(tab, "set", "where", ["site=Weir"])
    assert tab.assessment.samples["n"].tolist() == [92]
    assert tab.outline.values("site") == ["Mill", "Weir"]


def test_a_fault_leaves_the_controls_in_place(monkeypatch):
    monkeypatch.setattr("pmastat.app.assess.assess", lambda *_, **__: 1 / 0)
    text = Page(assessing(survey_text())).text
    assert "ZeroDivisionError" in text
    assert "Choose another file" in text


@pytest.mark.parametrize("section", SECTIONS)
def test_awkward_names_stay_text(section):
    tab = assessing(survey_text(AWKWARD, "<i>Zzyzx</i>"), "<u>lab.csv")
    tab = send(tab, "place", answers=[["<i>Zzyzx</i>", "Other"]])
    page = Page(tab, section=section, filter="site")
    assert not page.tags & {"script", "i", "u"}
    assert all(name in page.text for name in [*AWKWARD, "<i>Zzyzx</i>", "<u>lab.csv"])


def test_the_wallkill_sheet_takes_a_click_and_a_taxon_list(data):
    lab, taxa = (
        Upload(name, (data / "benthos" / name).read_bytes())
        for name in ["ny_wallkill_2018_lab.xlsx", "ny_master_taxa_2026.csv"]
    )
    tab = follow(AssessTab(Job(lab, "ny-riffle")), "Keep only COLLECT = Kick_Sample")
    tab = AssessTab(tab.job.with_taxon_list(taxa))
    expected = pd.read_csv(data / "benthos" / "ny_wallkill_2018_expected.csv")
    assert sorted(tab.assessment.samples["reported"]) == sorted(expected["right_pma"])
    assert len(tab.assessment.sites) == 20
