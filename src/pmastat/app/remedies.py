"""Buttons that do what an error message advises."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pmastat.app.controls import Control
from pmastat.app.outline import Outline

MAX_BUTTONS = 12


class Remedy(NamedTuple):
    """Values for an option, and the same in words."""

    option: str
    values: tuple[str, ...]
    text: str


def named_in(message: str, controls: Sequence[Control]) -> list[Control]:
    """The controls whose options the message names."""
    flags = set(re.findall(r"--[a-z][a-z-]*", message))
    return [control for control in controls if control.flag in flags]


def remedies(message: str, controls: Sequence[Control], outline: Outline) -> list[Remedy]:
    """The settings that the message spells out. For a filter, each value of its column."""
    found = list(_filters(message, outline))
    for control in named_in(message, controls):
        found += _settings(message, control)
    return list(dict.fromkeys(found))[:MAX_BUTTONS]


def _filters(message: str, outline: Outline) -> Iterator[Remedy]:
    for column in outline.columns:
        if f"--where {column}=" in message or f'--where "{column}=' in message:
            for value in filter(None, outline.values(column)):
                yield Remedy("where", (f"{column}={value}",), f"Keep only {column} = {value}")


def _settings(message: str, control: Control) -> Iterator[Remedy]:
    for typed in _typed_after(control.flag, message):
        values = tuple(typed.split(",")) if control.several else (typed,)
        if all(value in control.choices for value in values):
            shown = " + ".join(control.choices[value] for value in values)
            yield Remedy(control.option, values, f"{control.label}: {shown}")


def _typed_after(flag: str, message: str) -> Iterator[str]:
    """The values in `--flag value` and `--flag: one, another.`, but not in `leave out --flag`."""
    for spellings in re.findall(
        rf"""(?<!out ){flag} (?:"(.+?)"|'(.+?)'|(\S*[^\s.,;:]))""", message
    ):
        yield "".join(spellings)
    for listed in re.findall(rf"{flag}: (.+)\.$", message):
        yield from listed.split(", ")
