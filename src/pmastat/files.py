"""Writing files so that a failure leaves what was there untouched."""

import os
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pmastat.errors import InputError


def write_atomically(
    path: str | os.PathLike[str], writer: Callable[[Path], object], *, make_folder: bool = False
) -> None:
    """Let `writer` fill a scratch file of the same name, then move that into place."""
    write_all({Path(path): writer}, make_folder=make_folder)


def write_all(
    writers: Mapping[Path, Callable[[Path], object]], *, make_folder: bool = False
) -> None:
    """Write several files, none of which is replaced until all have been filled."""
    with ExitStack() as stack:
        for path, writer in writers.items():
            writer(stack.enter_context(_replacing(path, make_folder=make_folder)))


@contextmanager
def _replacing(path: Path, *, make_folder: bool) -> Iterator[Path]:
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Choose another name.")
    try:
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        # A folder rather than a file: writers see the real suffix and get the usual permissions.
        with tempfile.TemporaryDirectory(prefix=".pmastat-", dir=target.parent) as folder:
            scratch = Path(folder, path.name)
            yield scratch
            scratch.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Check that its folder exists and "
            "that the file is not open in another program."
        ) from error


def refuse_to_overwrite(outputs: Iterable[Path], inputs: Iterable[str | Path]) -> None:
    """Raise if any output is one of the inputs, under whatever name."""
    # os.path.isfile, unlike Path.is_file, is False for text too long to be a file name.
    files = [source for source in inputs if os.path.isfile(source)]  # noqa: PTH113
    for output in outputs:
        if output.is_file() and any(output.samefile(source) for source in files):
            raise InputError(f"{output} is an input of this run. Write to another file.")
