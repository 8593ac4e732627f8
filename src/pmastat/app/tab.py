"""What every tab does: run a job, and offer its result or its error."""

import logging
from abc import ABC, abstractmethod
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from pmastat.app.controls import Control
from pmastat.app.job import Job
from pmastat.app.outline import Outline
from pmastat.app.remedies import Remedy, named_in, remedies
from pmastat.app.uploads import in_folder_with
from pmastat.errors import InputError
from pmastat.output.deliver import writer_for
from pmastat.output.methods import command_line
from pmastat.output.plots.saving import image_address
from pmastat.output.view import View


class Download(NamedTuple):
    """A button's text, and how the name of its file ends."""

    label: str
    ending: str


class Tab(ABC):
    """A job that has been run. A subclass stands for one command.

    Attributes:
        job: The files and options.
        view: The result, if there is one.
        error: What stopped the run, if anything did.
    """

    command: ClassVar[str]
    title: ClassVar[str]
    downloads: ClassVar[dict[str, Download]]
    example: ClassVar[Job] = Job()

    def __init__(self, job: Job) -> None:
        self.job = job
        self.view: View | None = None
        self.error: InputError | None = None
        try:
            with in_folder_with(job.uploads):
                self.view = self.run()
        except InputError as error:
            self.error = error
        except Exception as fault:
            # The page must keep its controls, or the user could not undo the last step.
            logging.getLogger(__name__).exception("pmastat %s failed", self.command)
            self.error = InputError(f"pmastat failed, through a fault of its own: {fault!r}")

    @abstractmethod
    def run(self) -> View | None:
        """Call the library among the job's files; None while a file or the model is lacking."""

    @property
    def reading(self) -> list[Control]:
        """The options that say how to read the file."""
        return []

    @property
    @abstractmethod
    def settings(self) -> list[Control]:
        """The other options."""

    @cached_property
    def outline(self) -> Outline:
        return Outline.of(self.job.file, self.job.keywords.get("sheet"))

    @property
    def problem(self) -> str:
        """The error's message, unless the tab has a better way to ask about it."""
        return str(self.error or "")

    @cached_property
    def blamed(self) -> list[Control]:
        """The controls that the error names."""
        return named_in(self.problem, [*self.reading, *self.settings])

    @property
    def remedies(self) -> list[Remedy]:
        """What the error advises. A remedy adds to the filters and ignored columns so far."""
        return [
            remedy._replace(values=(*self.job.options.get(remedy.option, ()), *remedy.values))
            if remedy.option in ("where", "ignore")
            else remedy
            for remedy in remedies(self.problem, self.blamed, self.outline)
        ]

    @cached_property
    def report(self) -> dict[str, object]:
        """What the sections that the tab shares with a report are filled from."""
        return {}

    @cached_property
    def image(self) -> str:
        """The result's figure, for an <img>."""
        assert self.view is not None
        assert self.view.figure is not None
        return image_address(self.view.figure())

    @property
    def command_line(self) -> str:
        """The command that writes the same files, in a folder that holds the job's."""
        job = self.job
        outputs = [job.new_name(download.ending) for download in self.downloads.values()]
        file = job.file.argument if job.file else None
        return command_line(self.command, file, {**job.keywords, "output": outputs})

    def contents(self, download: Download) -> bytes:
        """What `--output` would write."""
        assert self.view is not None
        path = Path(self.job.new_name(download.ending))
        with in_folder_with(()):
            writer_for(self.view, path)(path)
            return path.read_bytes()
