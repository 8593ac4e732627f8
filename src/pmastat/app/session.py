"""The Shiny application: events and uploads change a tab's job, and the tab is drawn again."""

from collections.abc import Callable, Iterator
from pathlib import Path

from shiny import App, Inputs, Outputs, Session, module, reactive, render, ui
from shiny.types import FileInfo

from pmastat.app.assess import AssessTab
from pmastat.app.events import after
from pmastat.app.job import PLACEMENTS, Job
from pmastat.app.page import tab_html, whole_page
from pmastat.app.plan import PlanTab
from pmastat.app.smooth import SmoothTab
from pmastat.app.tab import Download, Tab
from pmastat.app.uploads import Upload
from pmastat.errors import InputError

TABS: tuple[type[Tab], ...] = (AssessTab, PlanTab, SmoothTab)
_UPLOADS: dict[str, Callable[[Job, Upload], Job]] = {
    "file": Job.with_file,
    "model": Job.with_model,
    "taxonomy": Job.with_taxon_list,
}


def shiny_app() -> App:
    def server(input: Inputs, output: Outputs, session: Session) -> None:
        for kind in TABS:
            _tab_server(kind.command, kind)

    page = whole_page([(kind.title, _tab_ui(kind.command, kind)) for kind in TABS])
    return App(page, server, static_assets={"/static": Path(__file__).parent / "static"})


@module.ui
def _tab_ui(kind: type[Tab]) -> ui.Tag:
    # The file inputs stay in place, unseen, while the buttons that open them come and go.
    files = [ui.input_file(name, None, multiple=name == "taxonomy") for name in _UPLOADS]
    return ui.div(ui.div(files, hidden=True), ui.output_ui("body"), data_tab=kind.command)


@module.server
def _tab_server(input: Inputs, output: Outputs, session: Session, kind: type[Tab]) -> None:
    job = reactive.value(Job())
    shown = reactive.value[dict[str, str]]({})
    tab = reactive.calc(lambda: kind(job()))

    @render.ui
    def body() -> ui.HTML:
        return ui.HTML(tab_html(tab(), shown()))

    @reactive.effect
    @reactive.event(input.event)
    def handle_event() -> None:
        event = input.event()
        if event["action"] == "show":
            shown.set({**shown(), event["name"]: "".join(event["values"])})
        else:
            shown.set({**shown(), "filter": ""})
            job.set(after(tab(), event))

    for name, add in _UPLOADS.items():
        _accept(input[name], job, add)
    for name, download in kind.downloads.items():
        output(id=name)(_download(tab, download))

    @render.download_link(filename=lambda: job().new_name(PLACEMENTS))
    def placements() -> Iterator[bytes]:
        if file := job().placements_file:
            yield file.data


def _accept(
    files: Callable[[], list[FileInfo]], job: reactive.Value[Job], add: Callable[[Job, Upload], Job]
) -> None:
    @reactive.effect
    @reactive.event(files)
    def handle_upload() -> None:
        for file in files():
            job.set(
                add(job(), Upload(Path(file["name"]).name, Path(file["datapath"]).read_bytes()))
            )


def _download(tab: Callable[[], Tab], download: Download) -> render.download_link:
    def contents() -> Iterator[bytes]:
        try:
            yield tab().contents(download)
        except InputError as error:
            ui.notification_show(str(error), type="error", duration=None)
            raise

    return render.download_link(contents, filename=lambda: tab().job.new_name(download.ending))
