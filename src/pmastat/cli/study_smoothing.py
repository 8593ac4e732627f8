"""`pmastat study smoothing`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

import typer

from pmastat.cli.command import command
from pmastat.cli.smooth import ColumnOptions
from pmastat.cli.study import StudyOptions
from pmastat.errors import InputError


@command
def smoothing(
    options: StudyOptions,
    read: ColumnOptions,
    file: Annotated[
        str | None,
        typer.Argument(metavar="[FILE]", help="Study the distribution of a column of this file."),
    ] = None,
) -> None:
    """Squared error and bias of the smoothers, on standard distributions or on your own."""
    from pmastat.api.smooth_table import smooth_table
    from pmastat.output.plots.study_smoothing import FIGURES
    from pmastat.output.study_smoothing import smoothing_summary
    from pmastat.studies.smoothing import study_smoothing

    if file is None and read != ColumnOptions():
        raise InputError("The options for reading a file need a FILE.")
    data = None if file is None else smooth_table(file, **asdict(read))[()]
    compute = partial(
        study_smoothing, data, quick=options.quick, seed=options.seed, n_jobs=options.jobs
    )
    options.run(compute, smoothing_summary, FIGURES, inputs=[file] if file else [])
