"""`pmastat compare`."""

from dataclasses import asdict
from enum import StrEnum
from typing import Annotated

import typer

from pmastat.cli.command import command
from pmastat.cli.options import (
    ConfidenceLevel,
    FieldSD,
    FileArgument,
    NameOptions,
    ReadOptions,
    StreamType,
    WriteOptions,
)


class Per(StrEnum):
    pair = "pair"
    taxon = "taxon"


@command
def compare(
    file: FileArgument,
    first: Annotated[
        str, typer.Argument(metavar="A", help="A site or sample: its key values, such as Elm,1.")
    ],
    second: Annotated[str, typer.Argument(metavar="B", help="The other.")],
    read: ReadOptions,
    names: NameOptions,
    write: WriteOptions,
    model: Annotated[
        str | None, typer.Option(metavar="NAME|FILE", help="Also compare their PMAs against this.")
    ] = None,
    per: Annotated[Per, typer.Option(help="One row for each...")] = Per.pair,
    confidence_level: ConfidenceLevel = 0.95,
    field_sd: FieldSD = None,
    stream_type: StreamType = None,
    n_resamples: Annotated[int, typer.Option(help="Random draws in the test.")] = 9999,
    seed: Annotated[int, typer.Option(min=0, help="Their seed.")] = 0,
) -> None:
    """Two samples or sites: their overlap, a test, and the taxa that differ."""
    from pmastat.api import compare as api
    from pmastat.output.comparison import comparison_view

    with names.placing():
        comparison = api.compare(
            file,
            first,
            second,
            model=model,
            stream_type=stream_type,
            unmatched=names.unmatched.value,
            field_sd=field_sd,
            confidence_level=confidence_level,
            n_resamples=n_resamples,
            rng=seed,
            **asdict(read),
        )
    write.deliver(comparison_view(comparison, per_taxon=per is Per.taxon))
