"""Telling when two texts in one column are spellings of the same value."""

import re
from collections.abc import Sequence

from pmastat.tables.dates import read_dates
from pmastat.tables.vocabulary import Meaning
from pmastat.text import fold

_FULL_DATE = re.compile(r"\d{4}-\d\d-\d\d.*|\d\d?[-/. ]+(\d\d?|[a-z]+)[-/. ]+\d{4}", re.IGNORECASE)


def folded(texts: Sequence[str]) -> list[str]:
    """`text.fold` for many texts at once."""
    keys = fold("\0".join(texts)).replace(" \0", "\0").replace("\0 ", "\0").split("\0")
    return keys if len(keys) == len(texts) else list(map(fold, texts))


def comparable(texts: Sequence[str], meaning: Meaning | None = None) -> list[str]:
    """For each text of a column, a key that its other spellings share.

    Case, spacing and a closing full stop never matter, nor does the format of dates. For
    replicates and years, 1, 01 and 1.0 are the same.
    """
    keys = folded(texts)
    if "." in "".join(keys):
        keys = [key[:-1] if key[-1:] == "." and key[-2:-1].isalpha() else key for key in keys]
    if meaning in (Meaning.REPLICATE, Meaning.PERIOD) and not are_dates(texts):
        return [re.sub(r"^0*(\d+)(?:[.,]0+)?$", r"\1", key) for key in keys]
    if meaning is Meaning.DATE or are_dates(texts):
        return [date or key for date, key in zip(read_dates(texts).keys, keys, strict=True)]
    return keys


def are_dates(texts: Sequence[str]) -> bool:
    """Whether the texts are dates with four-digit years, and could be nothing else."""
    return any(texts) and all(map(_FULL_DATE.fullmatch, filter(None, texts)))


def distinct_labels(labels: list[str]) -> list[str]:
    """The labels, with a number after each repeat."""
    last_number: dict[str, int] = {}
    for label in labels:
        numbered = label
        while numbered in last_number:
            last_number[label] += 1
            numbered = f"{label} {last_number[label]}"
        last_number[numbered] = 1
    return list(last_number)
