"""The file that keys are applied to: reading it, and matching its groups with theirs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from pmastat.distributions.groups import GroupKey
from pmastat.distributions.two_way.joint_table import Keyed
from pmastat.distributions.two_way.smoothed_joint import SmoothedJoint
from pmastat.errors import InputError, Placeholder, Questions, Remedy, naming
from pmastat.notes import Kind, Note
from pmastat.tables.observations import Column, read_observations
from pmastat.tables.options import ReadingOptions
from pmastat.text import fold, listing

DIALECT = ("decimal", "encoding", "separator")


def applied(joints: dict[GroupKey, SmoothedJoint], second: Column) -> dict[GroupKey, Keyed]:
    """Each key with the composition of its own group in the second file."""
    samples = {_folded(group.key): group for group in second.groups}
    keyed = {}
    for key, joint in joints.items():
        if (sample := samples.get(_folded(key))) is not None:
            with naming(second.source, *key):
                values = _as_written(sample.values, second.heading.open_from)
                found = joint.composition(values, sample.counts, weights=sample.weights)
            keyed[key] = Keyed(joint, found)
    if not keyed:
        names = listing([" ".join(key) for key in joints])
        raise InputError(f"{second.source} has none of the groups that have a key: {names}.")
    return keyed


def _as_written(values: Any, open_from: float | None) -> Any:
    """The values with their open last class as text, which the key must have too."""
    if open_from is None:
        return values
    return [f"{value:g}+" if value == open_from else value for value in values.tolist()]


def _folded(key: GroupKey) -> GroupKey:
    return tuple(map(fold, key))


def left_out(keys: Iterable[GroupKey], kept: Iterable[GroupKey], reason: str) -> Iterator[Note]:
    """A note that names the groups that were not kept, if there are any."""
    known = set(map(_folded, kept))
    if names := [" ".join(key) for key in keys if _folded(key) not in known]:
        yield Note(Kind.WITHHELD, f"Groups that {reason} are left out: {listing(names)}.")


def read_second_file(
    source: Any,
    column: str,
    by: tuple[str, ...],
    sheet: str | None,
    count: str | None,
    first: dict[str, Any],
) -> Column:
    """The sample to apply the key to, read with those options of the first file that fit it."""
    dialect = {name: first.get(name) for name in DIALECT}
    read = partial(
        read_observations, source, column=column, by=by, sheet=sheet, whole=False, **dialect
    )
    try:
        sample = read(count=count)
        headings = {fold(each.heading) for each in sample.reading.columns}
        conditions = ReadingOptions.of(where=first.get("where")).where
        where = {name: values for name, values in conditions.items() if fold(name) in headings}
        amounts = {
            option: first[option]
            for option in ("count", "weights")
            if first.get(option) and fold(first[option]) in headings
        }
        if not (where or amounts):
            return sample
        if hasattr(source, "seek"):
            source.seek(0)
        return read(
            where=where, count=count or amounts.get("count"), weights=amounts.get("weights")
        )
    except InputError as error:
        raise Questions(list(map(_about_second_file, error.questions))) from None


def _about_second_file(error: InputError) -> InputError:
    options = {"sheet": "apply_sheet", "count": "apply_count", "column": "apply_column"}
    remedies = (
        remedy._replace(option=options.get(remedy.option, remedy.option))
        for remedy in error.remedies
    )
    if error.option == "by":
        return InputError(f"Each group's key needs its own sample: the grouping {error.message}")
    if error.option == "column":
        remedy = Remedy("apply_column", Placeholder("COL"), "Name its column")
        return InputError(f"The key {error.message}", remedy)
    return InputError(
        error.message, *remedies, option=options.get(error.option or "", error.option)
    )
