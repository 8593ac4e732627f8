"""`pmastat study`, and what its commands share."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import RenderableType

from pmastat.errors import InputError
from pmastat.files import refuse_to_overwrite, write_all
from pmastat.output.deliver import Format, deliver, writer_for
from pmastat.output.messages import tell
from pmastat.output.view import View
from pmastat.parallel import cluster

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from pmastat.studies.study import Study

app = typer.Typer(
    name="study", no_args_is_help=True, help="How the PMA and the smoothers behave, case by case."
)

Jobs = Annotated[
    int | None,
    typer.Option(
        help="The number of workers. Default: all cores.", metavar="N", rich_help_panel="Running"
    ),
]
Scheduler = Annotated[
    str | None,
    typer.Option(help="Run on this Dask cluster.", metavar="ADDRESS", rich_help_panel="Running"),
]


@dataclass(frozen=True)
class StudyOptions:
    """How to run a study, and where its results go."""

    quick: Annotated[
        bool, typer.Option("--quick", help="Fewer cases and draws.", rich_help_panel="Running")
    ] = False
    seed: Annotated[
        int, typer.Option(min=0, help="Seed of the draws.", metavar="N", rich_help_panel="Running")
    ] = 0
    jobs: Jobs = None
    scheduler: Scheduler = None
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FOLDER",
            help="Write every table (CSV) and figure (PNG) into this folder.",
            rich_help_panel="Output",
        ),
    ] = None

    def run(
        self,
        compute: Callable[[], "Study"],
        terminal: Callable[["Study"], RenderableType],
        figures: Mapping[str, Callable[["Study"], "Figure"]],
        *,
        inputs: Iterable[str | Path] = (),
    ) -> None:
        """Compute the study, print its summary, and write its tables and named figures.

        No file of `inputs` is overwritten.
        """
        if self.output is not None:
            _make_folder(self.output)
        with cluster(self.scheduler):
            study = compute()
        summary = partial(terminal, study)
        deliver(View(study.to_frame, summary, study.notes), Format.table, [])
        if self.output is None:
            tell("Add -o FOLDER for the full tables and the figures.")
            return
        views = {f"{name}.csv": View(table.copy, summary) for name, table in study.tables.items()}
        for name, draw in figures.items():
            views[f"{name}.png"] = View(study.to_frame, summary, figure=partial(draw, study))
        writers = {self.output / name: writer_for(view, Path(name)) for name, view in views.items()}
        refuse_to_overwrite(writers, inputs)
        write_all(writers)
        tell(f"Wrote {', '.join(views)} in {self.output}")


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Give -o the name of a folder."
        ) from error
