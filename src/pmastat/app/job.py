"""What the user has chosen in one tab: the files and options of a command."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePath
from typing import Any, Self

import pandas as pd

from pmastat.app.uploads import Upload
from pmastat.output.delimited import write_csv

PLACEMENTS = "placements.csv"
_NUMBERS = ("certainty", "confidence_level", "field_sd", "drop", "replicate_cost", "bin_width")


@dataclass(frozen=True)
class Job:
    """A command in the making. Each method returns a changed copy.

    Attributes:
        file: The data.
        model: A preset's name or a model file.
        taxon_lists: Later ones override earlier ones.
        options: The values of each option that was set, by the library's keyword.
        placed: For each model's name, what the user assigned names to. An assignment does not
            carry over to another model: one model's Other may be another's Crustacea.
    """

    file: Upload | None = None
    model: str | Upload | None = None
    taxon_lists: tuple[Upload, ...] = ()
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    placed: Mapping[str, Mapping[str, str]] = field(default_factory=dict)

    def with_file(self, file: Upload) -> Self:
        """A corrected file of the same name keeps what was chosen for it; another starts anew."""
        if self.file and self.file.name == file.name and not self.file.is_example:
            return replace(self, file=file)
        return replace(self, file=file, options={}, placed={})

    def with_model(self, model: str | Upload) -> Self:
        return replace(self, model=model).with_option("stream_type", ())

    def with_taxon_list(self, taxon_list: Upload) -> Self:
        others = self.without_taxon_list(taxon_list.name).taxon_lists
        return replace(self, taxon_lists=(*others, taxon_list))

    def without_taxon_list(self, name: str) -> Self:
        kept = tuple(upload for upload in self.taxon_lists if upload.name != name)
        return replace(self, taxon_lists=kept)

    def with_option(self, option: str, values: Sequence[str]) -> Self:
        """Set an option; without values, go back to its default."""
        options = {**self.options, option: tuple(dict.fromkeys(values))}
        return replace(self, options={name: given for name, given in options.items() if given})

    def with_placements(self, placements: Mapping[str, str]) -> Self:
        """Assign names to groups or higher taxa. A name assigned to nothing is left open."""
        assigned = {name: target for name, target in placements.items() if target}
        return replace(self, placed={**self.placed, self.model_argument: assigned})

    @property
    def model_argument(self) -> str:
        return self.model.argument if isinstance(self.model, Upload) else self.model or ""

    @property
    def placements(self) -> Mapping[str, str]:
        return self.placed.get(self.model_argument, {})

    @property
    def placements_file(self) -> Upload | None:
        """The placements as a taxon list."""
        if not self.placements:
            return None
        text = io.StringIO()
        write_csv(pd.DataFrame(self.placements.items(), columns=["taxon", "belongs_to"]), text)
        return Upload(self.new_name(PLACEMENTS), text.getvalue().encode())

    @property
    def uploads(self) -> list[Upload]:
        """Every file that the command reads."""
        return [*self._given, *filter(None, [self.placements_file])]

    @property
    def keywords(self) -> dict[str, Any]:
        """The options as the library and `command_line` take them."""
        lists = filter(None, [*self.taxon_lists, self.placements_file])
        keywords = {
            "model": self.model_argument,
            **{option: _keyword_value(option, values) for option, values in self.options.items()},
            "taxonomy": [upload.argument for upload in lists],
        }
        return {keyword: value for keyword, value in keywords.items() if value not in ("", [])}

    def new_name(self, ending: str) -> str:
        """A name for a download, after the data's, that none of the uploads has."""
        path = PurePath(f"{PurePath(self.file.name).stem}-{ending}" if self.file else ending)
        taken = {upload.name.casefold() for upload in self._given}
        names = (path.with_stem(f"{path.stem}-{n}") if n > 1 else path for n in count(1))
        return next(str(name) for name in names if str(name).casefold() not in taken)

    @property
    def _given(self) -> list[Upload]:
        files = [self.file, self.model, *self.taxon_lists]
        return [file for file in files if isinstance(file, Upload)]


def _keyword_value(option: str, values: tuple[str, ...]) -> object:
    if option == "where":
        return list(values)
    return float(values[0]) if option in _NUMBERS else ",".join(values)
