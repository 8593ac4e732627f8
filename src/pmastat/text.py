"""Comparing and listing users' text."""

import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches


def fold(text: str) -> str:
    """A key under which spellings that differ only in case, spacing or underscores are equal."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("_", " ").casefold().split())


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """'1 sample', '2,000 samples'."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def listing(items: Collection[object], limit: int = 10) -> str:
    """The first items, separated by commas, and how many more there are."""
    shown = ", ".join(str(item) for item, _ in zip(items, range(limit), strict=False))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def did_you_mean(typed: str, known: Iterable[str]) -> str:
    """A sentence to append that offers the nearest known name, or nothing."""
    spelt = {fold(name): name for name in known}
    near = get_close_matches(fold(typed), spelt, 1)
    return f" Did you mean {spelt[near[0]]}?" if near else ""
