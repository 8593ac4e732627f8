"""`pmastat matrix`."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pmastat.cli.command import command
from pmastat.cli.options import FileArgument, ReadOptions, WriteOptions
from pmastat.cli.study import Jobs, Scheduler
from pmastat.files import refuse_to_overwrite
from pmastat.output.deliver import deliver
from pmastat.parallel import cluster

if TYPE_CHECKING:
    from pmastat.api.pairwise import AllPairs

_UNEQUAL_RATIO = 2


@command
def matrix(
    file: FileArgument,
    read: ReadOptions,
    write: WriteOptions,
    depth: Annotated[
        int | None,
        typer.Option(help="Compare as if N individuals had been counted in each.", metavar="N"),
    ] = None,
    distance: Annotated[
        bool, typer.Option("--distance", help="Give 1 - PMA, for clustering and ordination.")
    ] = False,
    omit_undefined: Annotated[
        bool,
        typer.Option("--omit-undefined", help="Leave out samples that are empty or below --depth."),
    ] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """The PMA of every pair of samples.

    -o writes the matrix (.csv .tsv .npy .xlsx .json .html) or a heat map (.png .svg .pdf).
    """
    from pmastat.api.labels import as_profiles
    from pmastat.api.pairwise import AllPairs
    from pmastat.output.matrix import MatrixOutput
    from pmastat.tables.read import read_counts

    paths = write.output or []
    name_lists = [path.with_suffix(".samples.txt") for path in paths if _suffix(path) == ".npy"]
    refuse_to_overwrite(name_lists, [file, *(read.taxonomy or [])])
    table = read_counts(file, **asdict(read))
    profiles = as_profiles(table, table.source)
    pairs = AllPairs.of(profiles, depth=depth, distance=distance, n_jobs=jobs, progress=True)
    # Replicates play no part in a matrix.
    notes = [table.summary, *(note for note in table.notes if "--site" not in note)]
    if message := pairs.undefined_message(limit=len(pairs) if omit_undefined else 20):
        fate = "Left out." if omit_undefined else "Kept as NaN; --omit-undefined leaves them out."
        notes.append(f"{message} {fate}")
    if omit_undefined:
        pairs = pairs.without_undefined()
    output = MatrixOutput(pairs)
    for suffix in [*map(_suffix, paths), f".{write.format}"]:
        output.check_size(suffix)
    view = output.view([*notes, *_description(pairs)])
    with cluster(scheduler):
        deliver(view, write.format, paths, dict.fromkeys(name_lists, output.save_names))


def _suffix(path: Path) -> str:
    return path.suffix.lower()


def _description(pairs: "AllPairs") -> Iterator[str]:
    measure = "1 - PMA" if pairs.distance else "PMA"
    if pairs.depth is not None:
        yield f"{measure} of each pair: the exact mean over subsamples of {pairs.depth:,}."
        return
    yield f"{measure} of each pair of samples, as counted."
    sizes = pairs.profiles.values.sum(axis=1)[pairs.defined]
    if not pairs.profiles.not_counts and sizes.max() > _UNEQUAL_RATIO * sizes.min():
        yield (
            f"The samples have from {sizes.min():,.0f} to {sizes.max():,.0f} individuals, and "
            "small ones look less like the others. --depth N compares all at one size."
        )
