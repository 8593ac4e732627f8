"""What `assess` writes, read back with other programs' readers."""

import base64
import hashlib
import json
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from matplotlib.figure import Figure

from pmastat import InputError, assess, build_model, compare, plan
from pmastat.output.plots.assessment import figure_by_page
from pmastat.output.report import report_html
from pmastat.output.terminal import percent
from pmastat.studies import examples
from tests.surveys import RIFFLE, rows_of, scoring, survey

NAMES = ["<script>alert(1)</script>", "=1+1", "$x^$", "[bold]", "-1.5", "@Åse & 007"]


@pytest.fixture
def assess_to(run, tmp_path):
    frame = survey([scoring(p) for p in (90, 70, 52, 48, 30, 20)]).assign(site=NAMES)
    frame.to_csv(tmp_path / "survey.csv", index=False)

    def write(*options):
        result = run("assess", tmp_path / "survey.csv", "--model", "ny-riffle", *options)
        assert result.exit_code == 0, result.output
        return result

    return write


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.addresses = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_terminal_shows_names_as_they_are(assess_to):
    printed = assess_to().stdout
    assert all(name in printed for name in NAMES)
    assert max(map(len, printed.splitlines())) <= 80


def test_control_codes_are_spelt_out(run):
    result = run(
        "assess", "-", "--model", "ny-riffle", stdin="site,Baetidae,Elmidae\nA\x1b[2J,5,5\n"
    )
    assert "A\\x1b[2J" in result.stdout
    assert "\x1b" not in result.output


def test_csv_defuses_formulas_but_not_numbers(assess_to):
    sites = [row["site"] for row in rows_of(assess_to("--format", "csv").stdout)]
    assert sites == [NAMES[0], "'=1+1", "$x^$", "[bold]", "-1.5", "'@Åse & 007"]


def test_json_has_the_csvs_numbers_and_unchanged_text(assess_to):
    records = json.loads(assess_to("--format", "json").stdout)
    rows = rows_of(assess_to("--format", "csv").stdout)
    assert [record["site"] for record in records] == NAMES
    for column in "n", "pma", "reported", "sd", "p_severe":
        assert [record[column] for record in records] == [float(row[column]) for row in rows]


def test_the_workbook(assess_to, tmp_path):
    assess_to("-o", tmp_path / "results.xlsx")
    book = openpyxl.load_workbook(tmp_path / "results.xlsx")
    assert book.sheetnames == ["Sites", "Samples", "Groups", "Taxa", "Methods"]
    assert all(cell.data_type != "f" for sheet in book for row in sheet.rows for cell in row)
    sheet = book["Samples"]
    columns = {column[0].value: column[1:] for column in sheet.columns}
    assert [cell.value for cell in columns["site"]] == NAMES
    assert [cell.value for cell in columns["pma"]] == pytest.approx(
        [0.9, 0.7, 0.52, 0.48, 0.3, 0.2]
    )
    assert {cell.number_format for cell in columns["pma"]} == {"0.0%"}
    assert len({cell.fill.fgColor.rgb for cell in columns["status"]}) == 4
    assert sheet.freeze_panes == "B2"


def test_the_report_is_self_contained_and_shows_names_as_text(assess_to, tmp_path):
    assess_to("-o", tmp_path / "report.html", "--certainty", "0.9")
    page = Page((tmp_path / "report.html").read_text(encoding="utf-8"))
    text = " ".join(page.texts)
    assert "script" not in page.tags
    assert set(NAMES) <= set(page.texts)
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert "6 samples: 2 pass, 2 fail, 2 inconclusive" in text
    assert re.search(r"Sample again.*\[bold\].*\$x\^\$.*Sites", text, re.DOTALL)
    assert hashlib.sha256((tmp_path / "survey.csv").read_bytes()).hexdigest() in text
    assert "--certainty 0.9" in text
    first_image = next(address for address in page.addresses if address.startswith("data:"))
    drawing = ElementTree.fromstring(base64.b64decode(first_image.partition(",")[2]))
    assert set(NAMES) <= set(drawing.itertext())


@pytest.mark.parametrize(
    ("suffix", "start"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("PDF", b"%PDF")]
)
@pytest.mark.parametrize("kind", ["sites", "probabilities", "groups"])
def test_figures(assess_to, tmp_path, suffix, start, kind):
    assess_to("-o", tmp_path / f"figure.{suffix}", "--plot", kind)
    assert (tmp_path / f"figure.{suffix}").read_bytes().startswith(start)


def test_the_site_plot_puts_each_value_on_its_labelled_row():
    result = assess(survey([scoring(p) for p in (30, 40, 90, 80, 50, 60)], 2), "ny-riffle")
    ax = Figure().add_subplot()
    assert result.plot(ax) is ax
    assert [label.get_text() for label in ax.get_yticklabels()] == ["S1", "S2", "S0"]
    lines = {line.get_label(): line for line in ax.lines}
    assert lines["site"].get_xdata() == pytest.approx([0.85, 0.55, 0.35])
    assert lines["replicate"].get_ydata().tolist() == [2, 2, 0, 0, 1, 1]
    with pytest.raises(InputError, match="sites, probabilities, groups"):
        result.plot(ax, kind="pie")


def test_the_report_says_why_a_site_scored_as_it_did():
    text = " ".join(Page(report_html(assess(survey(scoring(70)), "ny-riffle"))).texts)
    assert "Ephemeroptera 10% (model 40%): −30" in text
    assert "Chironomidae 50% (model 20%)" in text


def test_reports_of_other_models_and_of_samples_without_a_value(tmp_path):
    frame = examples.reference()
    typed = build_model(frame, where="condition=reference", by="stream_type")
    assert "EQR" in Page(report_html(assess(frame, typed))).texts
    (tmp_path / "shares.csv").write_text("taxon,share\nBaetidae,60\nElmidae,40\n")
    assert "no status classes" in report_html(assess(frame, tmp_path / "shares.csv"))
    partial = assess(survey([scoring(70), [0] * 7, RIFFLE * 99.5]), "ny-riffle")
    assert "nan" not in re.findall(r"[a-z]+", " ".join(Page(report_html(partial)).texts))


def test_a_large_report_stays_small():
    counts = np.random.default_rng(0).multinomial(100, RIFFLE, 2000)
    assert len(report_html(assess(survey(counts, 2), "ny-riffle")).encode()) < 2_000_000


def test_results_are_tables_in_a_notebook():
    frame = survey([scoring(70), scoring(40)]).assign(site=NAMES[:2])
    for result in assess(frame, "ny-riffle"), compare(frame, *NAMES[:2]):
        page = Page(result._repr_html_())
        assert NAMES[0] in page.texts
        assert "table" in page.tags
    assert isinstance(plan("ny-riffle").to_frame(), pd.DataFrame)


@pytest.mark.parametrize(("suffix", "messages"), [("png", 1), ("html", 0)])
def test_letters_without_a_font_get_one_message(run, tmp_path, recwarn, suffix, messages):
    survey([scoring(60)]).assign(site="𓀀𓆟").to_csv(file := tmp_path / "survey.csv", index=False)
    result = run("assess", file, "--model", "ny-riffle", "-o", tmp_path / f"sites.{suffix}")
    assert result.stderr.count("show as boxes") == messages
    assert not [warning for warning in recwarn if "Glyph" in str(warning.message)]


def text_of(assessment):
    return " ".join(Page(report_html(assessment)).texts)


def test_the_groups_figure_shows_each_stream_types_own_model():
    frame = examples.reference()
    typed = build_model(frame, where="condition=reference", by="stream_type")
    ax = assess(frame, typed).plot(Figure().add_subplot(), kind="groups")
    groups = [typed.groups.index(label.get_text()) for label in ax.get_yticklabels()]
    drawn = {bars.get_label(): bars.datavalues.tolist() for bars in ax.containers}
    assert drawn == {f"{name} model": list(m.profile[groups]) for name, m in typed.types.items()}


def test_percentages_get_a_pma_and_no_claim_of_certainty():
    shares = survey([RIFFLE * 99.5, scoring(70) * 0.995], 2)
    result = assess(shares, "ny-riffle")
    assert "Class probabilities" not in text_of(result)
    assert "How likely" not in text_of(result)
    with pytest.raises(InputError, match="No site has a value of confidence"):
        result.plot(Figure().add_subplot(), kind="probabilities")
    built = build_model(survey(np.random.default_rng(0).multinomial(200, RIFFLE, 5)), rank="name")
    result = assess(shares, built)
    assert result.sites["replicates"].tolist() == [2]
    assert result.sites["pma"][0] == pytest.approx(result.samples["pma"].mean())
    assert "Methods" in text_of(result)


def test_the_report_opens_with_forced_names_and_records_the_taxon_list(tmp_path):
    (path := tmp_path / "list.csv").write_text("taxon,belongs_to\nNovum,Baetidae\n")
    counts = {"Novum": 40, "Elmidae": 30, "Ignotum": 30}
    text = text_of(assess(counts, "ny-riffle", taxonomy=path, unmatched="other"))
    assert text.index("Ignotum (30)") < text.index("Why each site")
    assert hashlib.sha256(path.read_bytes()).hexdigest() in text


def test_many_sites_are_drawn_a_page_at_a_time():
    result = assess(survey(np.random.default_rng(0).multinomial(100, RIFFLE, 90)), "ny-riffle")
    pages = [figure.axes[0].get_yticklabels() for figure in figure_by_page(result, "sites")]
    assert [len(page) for page in pages] == [45, 45]
    assert {label.get_text() for page in pages for label in page} == set(result.sites["site"])


def test_halves_are_shown_as_a_spreadsheet_shows_them():
    assert [percent(0.6025), percent(0.125, 0), percent(-0.0025)] == ["60.3", "13", "-0.3"]
