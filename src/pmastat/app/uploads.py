"""Uploaded files, which keep their own names."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pmastat.errors import InputError
from pmastat.studies.examples import example_text


@dataclass(frozen=True)
class Upload:
    """A file's name, without a folder, and its contents."""

    name: str
    data: bytes = field(repr=False)
    is_example: bool = False

    @classmethod
    def example(cls, name: str) -> "Upload":
        """One of the files that `pmastat example` writes."""
        return cls(name, example_text(name).encode(), is_example=True)

    @property
    def argument(self) -> str:
        """The name as a command takes it: never mistaken for an option or a preset."""
        is_plain = "." in self.name and not self.name.startswith("-")
        return self.name if is_plain else f"./{self.name}"


@contextmanager
def in_folder_with(uploads: Iterable[Upload]) -> Iterator[None]:
    """Work in a scratch folder that holds just these files.

    The library is then called with the very names that the shown command has. The working folder
    belongs to the whole process, so the block must not await anything.
    """
    with tempfile.TemporaryDirectory(prefix="pmastat-") as folder, chdir(folder):
        for upload in uploads:
            path = Path(upload.name)
            if path.exists() and path.read_bytes() != upload.data:
                raise InputError(f"Two different files are named {upload.name}. Rename one.")
            path.write_bytes(upload.data)
        yield
