"""Using a tab without a browser, and comparing it with the command line."""

import io
import shlex
from contextlib import chdir
from html.parser import HTMLParser
from pathlib import Path

import openpyxl

from pmastat.app.events import after
from pmastat.app.page import tab_html
from pmastat.app.uploads import Upload

AWKWARD = ["<script>alert(1)</script>", "=1+1", "$x^$", "[bold]"]


def upload(name, text):
    return Upload(name, text.encode())


def survey_text(sites=("Mill", "Weir"), odd_name=None):
    """A long table with two replicates of each site, and perhaps a name that no list has."""
    rows = ["site,replicate,taxon,count"]
    for number, site in enumerate(sites):
        for replicate in 1, 2:
            counts = {"Baetidae": 20 + replicate, "Elmidae": 9, "Chironomidae": 40 + 9 * number}
            counts |= {odd_name: 15} if odd_name else {}
            rows += [f"{site},{replicate},{name},{count}" for name, count in counts.items()]
    return "\n".join(rows) + "\n"


def send(tab, action, name="", values=(), answers=()):
    """The tab after an event from its page."""
    event = {"action": action, "name": name, "values": values, "answers": answers}
    return type(tab)(after(tab, event))


def follow(tab, text):
    """The tab after a click on the remedy with that text."""
    (remedy,) = [remedy for remedy in tab.remedies if remedy.text == text]
    return send(tab, "set", remedy.option, remedy.values)


def cells(workbook):
    """Each sheet's values, from a workbook's bytes."""
    return {
        sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(workbook))
    }


def run_shown_command(tab, run, folder):
    """Run the tab's command in a folder with its files."""
    with chdir(folder):
        for file in tab.job.uploads:
            Path(file.name).write_bytes(file.data)
        return run(*shlex.split(tab.command_line)[1:])


def assert_reproduced(tab, run, folder):
    """The shown command writes what each download holds."""
    assert tab.error is None
    result = run_shown_command(tab, run, folder)
    assert result.exit_code == 0, result.stderr
    for download in tab.downloads.values():
        written = (folder / tab.job.new_name(download.ending)).read_bytes()
        read = cells if download.ending.endswith(".xlsx") else bytes
        assert read(tab.contents(download)) == read(written)


class Page(HTMLParser):
    """A tab as a browser would parse it: its `text` and its `tags`."""

    def __init__(self, tab, **shown):
        super().__init__()
        self.text, self.tags = "", set()
        self.feed(tab_html(tab, shown))

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data
