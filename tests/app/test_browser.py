"""The app in headless Chromium."""

import shlex
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.using import AWKWARD, cells, survey_text

CHROMIUM = shutil.which("chromium")
OFFLINE = ["--disable-quic", "--disable-background-networking", "--disable-component-update"]
PATIENCE = 30_000  # milliseconds

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser, address, tmp_path, monkeypatch):
    """The app's page, which must raise no alert or error and ask for nothing from elsewhere."""
    monkeypatch.chdir(tmp_path)
    page = browser.new_page()
    page.set_default_timeout(PATIENCE)
    mishaps, requests = [], []
    page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
    page.on("pageerror", lambda error: mishaps.append(error))
    page.on("console", lambda line: line.type == "error" and mishaps.append(line.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    yield page
    page.close()
    assert mishaps == []
    assert [url for url in requests if not url.startswith((f"{address}/", "data:"))] == []


def click(page, text):
    page.get_by_role("button", name=text).click()


def upload(page, button, name, text):
    Path(name).write_text(text, encoding="utf-8")
    with page.expect_file_chooser() as chooser:
        click(page, button)
    chooser.value.set_files(Path(name).resolve())


def download(page, text):
    with page.expect_download() as started:
        page.get_by_role("link", name=text).click()
    path = Path(started.value.suggested_filename).resolve()
    started.value.save_as(path)
    return path


def test_from_an_unmatched_name_to_the_workbook_of_the_command_line(page, run):
    upload(page, "Choose a survey file", "my lab.csv", survey_text(AWKWARD, "<i>Zzyzx</i>"))
    click(page, "ny-riffle")
    expect(page.get_by_text("1 name cannot be placed").first).to_be_visible()
    page.get_by_label("Group of <i>Zzyzx</i>").select_option("Plecoptera")
    upload(page, "Add a taxon list", "list.csv", "taxon,belongs_to\nQwv,Baetidae\n")
    expect(page.get_by_role("button", name="Remove list.csv")).to_be_visible()
    click(page, "Use these placements")
    for name in AWKWARD:
        expect(page.get_by_role("cell", name=name, exact=True)).to_be_visible()

    workbook = download(page, "Download the workbook")
    downloaded = cells(workbook.read_bytes())
    workbook.unlink()
    download(page, "Download your placements")
    assert run(*shlex.split(page.locator(".command").inner_text())[1:]).exit_code == 0
    assert downloaded == cells(workbook.read_bytes())
    assert [row[0] for row in downloaded["Sites"][1:]] == AWKWARD
    assert ("<i>Zzyzx</i>", 120, "Plecoptera") in [row[:3] for row in downloaded["Taxa"]]


def test_awkward_names_are_text_in_messages_and_choices(page):
    rows = [f"{name},{name},Baetidae,100" for name in AWKWARD]
    upload(page, "Choose a survey file", "lab.csv", "\n".join(["site,method,taxon,count", *rows]))
    click(page, "ny-riffle")
    for name in AWKWARD:
        expect(page.locator(".message")).to_contain_text(name)
        expect(page.get_by_role("button", name=f"Keep only method = {name}")).to_be_visible()

    page.get_by_text("Columns and filters").click()
    page.get_by_label("Keep only the rows where").select_option("method")
    values = page.get_by_label("Value to keep")
    expect(values.locator("option")).to_have_text(["is…", *sorted(AWKWARD)])
    values.select_option(label=AWKWARD[0])
    expect(page.get_by_role("cell", name=AWKWARD[0], exact=True)).to_be_visible()
    click(page, f"Remove method={AWKWARD[0]}")
    expect(page.locator(".message")).to_be_visible()


def test_a_dropped_file_is_smoothed_and_a_survey_is_planned(page):
    page.get_by_role("tab", name="Smooth a column").click()
    expect(page.get_by_text("Choose a data file")).to_be_visible()
    dropped = page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "eggs.csv"));
            return transfer;
        }""",
        "eggs\n1\n2\n2\n3\n5\n",
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    figure = download(page, "Download the figure")
    assert (figure.name, figure.read_bytes()[:4]) == ("eggs-smoothed.png", b"\x89PNG")

    page.get_by_role("tab", name="Plan a survey").click()
    click(page, "ny-riffle")
    page.get_by_label("Fall in PMA to detect").select_option(label="20 points")
    expect(page.get_by_role("heading", name="drop of 20 points")).to_be_visible()
