"""`pmastat plan`."""

from typing import Annotated

import typer

from pmastat.cli.command import command
from pmastat.cli.options import FieldSD, WriteOptions
from pmastat.cli.profiles import ProfileOptions, parse_numbers


@command
def plan(
    profiles: ProfileOptions,
    write: WriteOptions,
    n: Annotated[
        str, typer.Option("--n", "-n", metavar="COUNTS", help="The counts to consider.")
    ] = "50,100,200,300,500",
    replicates: Annotated[
        str, typer.Option(metavar="NUMBERS", help="The numbers of replicates to consider.")
    ] = "1,2,3,4,6,8",
    drop: Annotated[float, typer.Option(help="The fall in PMA to detect; 0.1 is 10 points.")] = 0.1,
    field_sd: FieldSD = None,
    replicate_cost: Annotated[
        float, typer.Option(help="The effort of a replicate, as individuals counted.")
    ] = 100,
    bias: Annotated[float | None, typer.Option(help="Find the count for this bias.")] = None,
    sd: Annotated[float | None, typer.Option(help="Find the count for this SD.")] = None,
    rmse: Annotated[float | None, typer.Option(help="Find the count for this RMSE.")] = None,
) -> None:
    """How many to count, and how many replicates to take.

    Without --profile, results are averages over simulated sites from poor to good.
    """
    from pmastat.api import plan as api
    from pmastat.output.plan import plan_view

    profile, model = profiles.load()
    result = api.plan(
        model,
        None if profiles.profile is None else profile,
        n=parse_numbers(n, "--n"),
        replicates=parse_numbers(replicates, "--replicates"),
        drop=drop,
        field_sd=field_sd,
        replicate_cost=replicate_cost,
        bias=bias,
        sd=sd,
        rmse=rmse,
    )
    write.deliver(plan_view(result))
