"""`pmastat study pma`."""

from functools import partial
from typing import Annotated

import typer

from pmastat.cli.command import command
from pmastat.cli.options import MODEL_HELP, StreamType
from pmastat.cli.profiles import ProfileOptions
from pmastat.cli.study import StudyOptions
from pmastat.errors import InputError


@command
def pma(
    options: StudyOptions,
    model: Annotated[
        str | None,
        typer.Option(
            "--model", metavar="MODEL", help=f"Study this model. {MODEL_HELP} Or shares: 40,35,25."
        ),
    ] = None,
    profile: Annotated[
        str | None,
        typer.Option(
            metavar="SHARES",
            help="With --model, study this community: shares in its order, or NAME=SHARE,...",
        ),
    ] = None,
    stream_type: StreamType = None,
) -> None:
    """Exact bias and SD of the PMA, and the coverage of its intervals."""
    from pmastat.output.plots.study_pma import FIGURES
    from pmastat.output.study_pma import pma_summary
    from pmastat.studies.pma import study_pma

    compute = partial(study_pma, quick=options.quick, seed=options.seed, n_jobs=options.jobs)
    if model is not None:
        community, shares = ProfileOptions(model, profile, stream_type).load()
        compute = partial(compute, model=shares, profile=None if profile is None else community)
    elif profile is not None or stream_type is not None:
        raise InputError("--profile and --stream-type need a --model.")
    options.run(compute, pma_summary, FIGURES, inputs=[model] if model else [])
