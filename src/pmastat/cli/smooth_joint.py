"""`pmastat smooth --given`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

import typer

from pmastat.errors import InputError, Placeholder, Remedy
from pmastat.output.joint import JointPart, joint_view
from pmastat.output.view import View

_ONE_WAY_ONLY = {"c": 0.5, "rescale": True, "normalize": True}


def _option(help_text: str, metavar: str) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel="Two-way tables")


@dataclass(frozen=True)
class TwoWayOptions:
    """A second column. Each field is a keyword of `smooth_joint_table`."""

    given: Annotated[str | None, _option("Smooth given this column: age given length.", "COL")] = (
        None
    )
    given_width: Annotated[
        float | None, _option("Its class width, if both columns need classes.", "WIDTH")
    ] = None
    apply_to: Annotated[
        str | None, _option("Give the composition of this sample of the given column.", "FILE")
    ] = None
    apply_column: Annotated[str | None, _option("That file's heading for it.", "COL")] = None
    apply_sheet: Annotated[str | None, _option("That file's sheet.", "NAME")] = None
    apply_count: Annotated[str | None, _option("That file's frequencies, or none.", "COL")] = None

    def view(self, file: list[str], show: str, options: dict[str, Any]) -> View:
        """The two-way table, with the options that one-way smoothing also takes."""
        from pmastat.api.smooth_joint_table import smooth_joint_table

        if self.given is None:
            remedy = Remedy("given", Placeholder("COL"), "Name the second column")
            raise InputError("These options are for a two-way table.", remedy)
        if show not in list(JointPart):
            raise InputError(f"cannot be {show} for a two-way table.", option="show")
        for option, default in _ONE_WAY_ONLY.items():
            if options[option] != default:
                raise InputError("cannot be used for a two-way table.", option=option)
        options = {name: value for name, value in options.items() if name not in _ONE_WAY_ONLY}
        return joint_view(smooth_joint_table(file, **asdict(self), **options), JointPart(show))
